"""The review queue as a table for a spreadsheet, and its way back into corrections."""
