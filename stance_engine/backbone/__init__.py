"""The pretrained encoder: finding it, running it, and caching what it computes."""
