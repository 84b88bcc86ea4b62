"""How good modules are: against gene sets, traits, other clusterings and other data."""
