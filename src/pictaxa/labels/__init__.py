"""The vocabulary, and one reader per source of labels."""
