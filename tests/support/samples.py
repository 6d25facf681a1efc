"""Invented rows that several files of tests import."""

# Text and town. One text comes twice, and one is empty.
SIX = [("b", "Ayr"), ("a", "Ayr"), ("same", "Ayr"), ("same", "Elgin"), ("", "Wick"), ("c", "Oban")]
LETTER = "I support the proposed rule on wetlands, which keeps our wells clean for many years to come."
