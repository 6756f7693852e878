"""Stages as single commands: each finds its subjects in files, drives them, and writes what comes out."""
