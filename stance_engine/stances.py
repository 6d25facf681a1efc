"""The three stances. Every array of scores has its columns in this order."""

STANCES = ("favor", "against", "none")
