"""What a sweep has made of a bot or a stage."""

from msgspec import Struct


class Variant(Struct, frozen=True):
    #: The name that it was given. It is empty for the stage of a tournament that has no others.
    of: str
    #: The value of each varied setting, as its name shows it.
    values: dict[str, str]

    @property
    def name(self) -> str:
        values = ",".join(f"{name}={value}" for name, value in self.values.items())
        return f"{self.of}[{values}]" if self.of and values else self.of or values
