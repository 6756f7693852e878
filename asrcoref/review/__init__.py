"""From silver to gold: the report, the review page, the sheet, and corrections that replay.

Everything here counts a document's words in one row from 0, empty nodes included. No correction
changes a word, so these positions outlast every edit; on disk, `anchors` stand in for them.
"""
