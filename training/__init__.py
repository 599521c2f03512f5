"""Optional PyTorch code that makes a pack's networks from pictures and their attributes. See docs/packs.md."""
