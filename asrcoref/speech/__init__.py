"""Whisper, through WhisperX or faster-whisper. Nothing heavy is imported until a model is loaded."""
