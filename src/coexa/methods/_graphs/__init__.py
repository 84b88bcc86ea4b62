"""What the methods on graphs share."""
