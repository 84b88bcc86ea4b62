"""How long work tells its caller where it stands."""


class Progress:
    """Receives events, from any thread, and ignores them. Subclass it to show them."""

    def stage(self, description: str, steps: int | None = None) -> None:
        """A new stage begins, with so many steps if that is known."""

    def started(self, label: str) -> None:
        """A step has begun."""

    def finished(self, label: str, reused: bool = False) -> None:
        """A step has ended, or its result was found stored."""
