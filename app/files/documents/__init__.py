"""Submissions as TXT, DOCX and PDF files, each of which is one row."""
