"""Writing exports, and recognising one that comes back."""
