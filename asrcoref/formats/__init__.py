"""Readers and writers. Each reader reports bad input as an `InputError` with its file and line."""
