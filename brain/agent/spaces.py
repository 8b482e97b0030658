"""Gymnasium's spaces as the brain's channels and commands."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, OneOf, Space, Text

from ballhound_core.errors import InputError
from ballhound_core.support.checks import copy_checked, finite

MAX_CHANNELS, MAX_COMMANDS = 256, 64

Reader = Callable[[np.ndarray], Any]


class Channels:
    """Observations as flat vectors, by Gymnasium's own flattening."""

    def __init__(self, space: Space) -> None:
        self.space, self.size = space, _flat_size(space, "observations")
        _require_few(self.size, MAX_CHANNELS, "observed numbers")

    def write(self, obs: Any, into: np.ndarray) -> None:
        if isinstance(self.space, Box):  # with no rounding to its dtype
            given = [obs] if np.isscalar(obs) and self.space.shape == (1,) else obs
            return copy_checked("observation", given, into.reshape(self.space.shape))
        try:
            flat = spaces.flatten(self.space, obs)
            fits = _choices_fit(self.space, obs)
        except TypeError, ValueError, LookupError:
            fits = False
        if not fits:
            raise InputError(f"the observation {obs!r} is not in {self.space}")
        return copy_checked("flattened observation", flat, into)


class Actions:
    """Commands in [−1, 1] as actions. A choice is a group of them, of which the strongest wins."""

    def __init__(self, space: Space) -> None:
        _flat_size(space, "actions")
        self.size = 0
        self.groups: list[tuple[int, int]] = []  # where each choice's commands start and stop
        self.read = self._reader(space)
        _require_few(self.size, MAX_COMMANDS, "actions")

    def _take(self, count: int) -> slice:
        self.size += count
        return slice(self.size - count, self.size)

    def _choice(self, options: int, first: int = 0) -> Reader:
        """Two options are the two signs of one command."""
        span = self._take(1 if options == 2 else options)
        self.groups.append((span.start, span.stop))
        if options == 2:
            return lambda commands: first + int(commands[span.start] > 0)
        return lambda commands: first + int(commands[span].argmax())

    def _reader(self, space: Any) -> Reader:
        if isinstance(space, Box):
            return self._box(space)
        if isinstance(space, Discrete):
            return self._choice(int(space.n), int(space.start))
        if isinstance(space, MultiBinary | MultiDiscrete):
            counts = getattr(space, "nvec", np.full(space.shape, 2))
            firsts = getattr(space, "start", 0 * counts)
            each = [
                *map(self._choice, counts.ravel().tolist(), firsts.ravel().tolist(), strict=True)
            ]
            return lambda c: np.array([read(c) for read in each], space.dtype).reshape(space.shape)
        if isinstance(space, Text):
            codes: Any = spaces.flatten_space(space)
            codes.high[: space.min_length] -= 1  # the highest stands for no letter
            codes = self._box(codes)
            return lambda commands: spaces.unflatten(space, codes(commands))
        if isinstance(space, Dict):
            named = {name: self._reader(inner) for name, inner in space.items()}
            return lambda commands: {name: read(commands) for name, read in named.items()}
        if not isinstance(space, spaces.Tuple | OneOf):
            raise InputError(f"an Agent acts in Gymnasium's own spaces, not in {space!r}")
        each = [*map(self._reader, space.spaces)]
        if isinstance(space, OneOf):
            which = self._choice(len(each))
            return lambda commands: (which(commands), each[which(commands)](commands))
        return lambda commands: tuple(read(commands) for read in each)

    def _box(self, space: Box) -> Reader:
        """With no bounds a command is its own action; with one, it spans 2 from there."""
        span, whole = self._take(space.low.size), space.low.dtype.kind != "f"
        low, high = space.low.astype(float), space.high.astype(float)
        low = np.where(space.bounded_below, low, np.where(space.bounded_above, high - 2, -1))
        high = np.where(space.bounded_above, high, low + 2)
        middle = low + (reach := high / 2 - low / 2)

        def read(commands: np.ndarray) -> np.ndarray:
            action = middle + (reach + whole / 2) * commands[span].reshape(space.shape)
            action = np.minimum(np.maximum(np.rint(action) if whole else action, low), high)
            return np.asarray(action, space.dtype)

        return read


def unboxed(reward: Any) -> Any:
    """An array of one number is that number."""
    return reward.item() if getattr(reward, "size", 0) == 1 else reward


def as_reward(reward: Any) -> float:
    return finite("reward", unboxed(reward))


def _choices_fit(space: Any, value: Any) -> bool:
    """Flattening would take a choice that is out of range for another one."""
    if isinstance(space, Dict):
        return all(_choices_fit(inner, value[name]) for name, inner in space.items())
    if isinstance(space, spaces.Tuple):
        return all(map(_choices_fit, space.spaces, value, strict=False))
    if isinstance(space, Discrete | MultiDiscrete):
        count = space.n if isinstance(space, Discrete) else space.nvec
        return bool(np.all((space.start <= value) & (value < space.start + count)))
    return True


def _flat_size(space: Space, what: str) -> int:
    try:
        return spaces.flatdim(space)
    except ValueError, NotImplementedError, AttributeError:
        raise InputError(f"an Agent's {what} need a space of fixed size, not {space!r}") from None


def _require_few(size: int, most: int, what: str) -> None:
    if not 1 <= size <= most:
        raise InputError(f"an Agent takes from 1 to {most} {what}, not {size:,}")


def describe(space: Any) -> dict[str, Any]:
    """For JSON. Each kind of space has a key that no other has."""
    if isinstance(space, Discrete):
        return {"n": int(space.n), "start": int(space.start)}
    if isinstance(space, Box):
        return {
            "low": space.low.tolist(),
            "high": space.high.tolist(),
            "dtype": space.low.dtype.name,
        }
    if isinstance(space, MultiDiscrete):
        counts = {"nvec": space.nvec.tolist(), "start": space.start.tolist()}
        return counts | {"dtype": space.nvec.dtype.name}
    if isinstance(space, MultiBinary):
        return {"bits": np.asarray(space.n).tolist()}
    if isinstance(space, Text):
        return {"letters": space.character_list, "lengths": (space.min_length, space.max_length)}
    if isinstance(space, Dict):
        return {"named": [(name, describe(inner)) for name, inner in space.items()]}
    if isinstance(space, spaces.Tuple | OneOf):
        return {"one_of" if isinstance(space, OneOf) else "all_of": [*map(describe, space.spaces)]}
    raise InputError(f"an Agent is saved with Gymnasium's own spaces only, not {space!r}")


def from_description(fields: dict[str, Any]) -> Space:
    match fields:
        case {"n": count, "start": start}:
            return Discrete(count, start=start)
        case {"low": low, "high": high, "dtype": dtype}:
            return Box(np.array(low, dtype), np.array(high, dtype), dtype=dtype)
        case {"nvec": _}:
            return MultiDiscrete(**fields)
        case {"bits": shape}:
            return MultiBinary(shape)
        case {"letters": letters, "lengths": (least, most)}:
            return Text(most, min_length=least, charset="".join(letters))
        case {"named": named}:
            return Dict([(name, from_description(inner)) for name, inner in named])
        case {"one_of": inner}:
            return OneOf(map(from_description, inner))
    return spaces.Tuple(map(from_description, fields["all_of"]))
