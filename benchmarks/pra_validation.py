"""Measure the world model's quality targets, and compare its drives, on the validation world.

python benchmarks/pra_validation.py [--first-seed 1] [--large]
"""

import argparse
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ballhound_core.settings import MAX_STEPS
from brain.pra import PraSettings, WorldModel
from worlds.validation import EPISODE_EVENTS, ValidationWorld

DEFAULTS = PraSettings()
TRUE_DIM = 3
N_SEEDS = 8
MAJORITY, NEARLY_ALL = 5, 7
EDGE = 200  # events at each end of a life that give its early and late error
TAIL = 2000  # events on which predictions are compared with the copy
POLICIES: dict[str, dict[str, Any]] = {
    "random": {"random_actions": 1},
    "novelty": {"drive": "curiosity", "w_progress": 0},
    "curiosity": {"drive": "curiosity"},
    "competence": {"drive": "competence"},
}


def end_of_cycle(cycle: Any) -> Any:
    return DEFAULTS.warm_up + cycle * DEFAULTS.cycle_events


LIFE = end_of_cycle(50)


def live(seed: int, static: float = 0.0, **settings: Any) -> np.ndarray:
    """The history of one life under random actions."""
    world = ValidationWorld(seed, static=static)
    model = WorldModel(world.obs_dim, world.n_actions, seed, PraSettings(**settings))
    return model.observe_many(*world.random_events(LIFE))


def improvement(errors: np.ndarray) -> float:
    return errors[:EDGE].mean() - errors[-EDGE:].mean()


def relative_error(guesses: Any, truths: np.ndarray) -> float:
    return np.mean(np.linalg.norm(guesses - truths, axis=1) / np.linalg.norm(truths, axis=1))


def against_copy(seed: int, scale: float = 1.0, learn: bool = True) -> tuple[float, float, int]:
    """The errors of `predict` and of copying, in the caller's units, and the final best dim."""
    world = ValidationWorld(seed)
    obs, actions, after = world.random_events(LIFE)
    obs, after = scale * obs, scale * after
    model = WorldModel(world.obs_dim, world.n_actions, seed)
    model.observe_many(obs[:-TAIL], actions[:-TAIL], after[:-TAIL])
    guesses = []
    for t in range(LIFE - TAIL, LIFE):
        guesses.append(model.predict(obs[t], actions[t]))
        if learn:
            model.observe(obs[t], actions[t], after[t])
    truths = after[-TAIL:]
    return relative_error(guesses, truths), relative_error(obs[-TAIL:], truths), model.best_dim


def show(name: str, passed: Any, figures: str) -> None:
    print(f"{'pass' if passed else 'FAIL'}  {name}: {figures}")


def show_count(name: str, successes: Iterable[Any], needed: int, figures: str = "") -> None:
    count = sum(map(bool, successes))
    show(name, count >= needed, f"{count} of {N_SEEDS}  {figures}")


def show_dims(name: str, lives: Sequence[np.ndarray]) -> None:
    for cycle in (18, 30, 50):
        dims = np.array([life["best_dim"][end_of_cycle(cycle) - 1] for life in lives], int)
        show_count(f"{name}, cycle {cycle}", abs(dims - TRUE_DIM) <= 1, NEARLY_ALL, str(dims))


def show_population(name: str, lives: Sequence[np.ndarray]) -> None:
    last_third = np.array(
        [life["population"][end_of_cycle(np.arange(33, 51)) - 1] for life in lives]
    )
    growing = np.all(np.diff(last_third) > 0, axis=1).sum()
    final = last_third[:, -1].mean()
    show(name, final < 200 and not growing, f"mean final {final:.0f}, {growing} still growing")


def acceptance(seeds: range) -> None:
    lives = [live(seed) for seed in seeds]
    mapping = np.mean([life["mapped"] for life in lives])
    show("T1 mapping fraction", mapping < 0.99, f"{mapping:.3f}")
    early, late = (np.mean([life["error"][e] for life in lives], 1) for e in np.s_[:EDGE, -EDGE:])
    show_count("T2 error falls", late < early, MAJORITY, f"{early.mean():.3f} → {late.mean():.3f}")
    gains = {
        target: np.array(
            [
                improvement(live(s, warm_up=MAX_STEPS, transition_target=target)["error"])
                for s in seeds
            ]
        )
        for target in ("world", "zero", "same")
    }
    for control in ("zero", "same"):
        means = f"{gains['world'].mean():.3f} against {gains[control].mean():.3f}"
        show_count(
            f"T3 improves more than `{control}`", gains["world"] > gains[control], MAJORITY, means
        )
    show_dims("T4 best dim", lives)
    show_population("T5 population", lives)
    show_population("T5 with max_frames=200", [live(seed, max_frames=200) for seed in seeds])
    unmapped = np.mean([life["mapped"][DEFAULTS.warm_up :] == 0 for life in lives])
    show("T6 unmapped fraction", unmapped < 0.15, f"{unmapped:.4f}")


def robustness(seeds: range) -> None:
    plain = np.array([against_copy(seed) for seed in seeds])
    frozen = np.array([against_copy(seed, learn=False) for seed in seeds])
    for name, results in (("Beats the copy", plain), ("Beats the copy, frozen", frozen)):
        ours, copy, _ = results.T
        figures = f"{ours.mean():.3f} against {copy.mean():.3f}, worst ratio {max(ours / copy):.2f}"
        show_count(name, ours < copy, NEARLY_ALL, figures)
    for scale in (0.1, 10):
        gap = abs(np.array([against_copy(seed, scale) for seed in seeds]) - plain).max()
        show(f"Observations × {scale}", gap < 1e-6, f"errors and best dims differ by {gap:.0e}")
    show_dims("Unit noise on half the channels", [live(seed, static=1) for seed in seeds])


def driven_life(
    seed: int, cycles: int, shape: dict[str, int], settings: PraSettings
) -> list[float]:
    """The improvement along a life that the drive steers, and the final error on random events."""
    world = ValidationWorld(seed, **shape)
    model = WorldModel(world.obs_dim, world.n_actions, seed, settings)
    test_obs, test_actions, truths = world.random_events(TAIL)
    errors = np.empty(end_of_cycle(cycles))
    for t in range(len(errors)):
        if t % EPISODE_EVENTS == 0:
            obs = world.reset()
        action = model.choose_action(obs)
        before, obs = obs, world.step(action)
        model.observe(before, action, obs)
        errors[t] = model.error
    guesses = list(map(model.predict, test_obs, test_actions, strict=True))
    return [improvement(errors), relative_error(guesses, truths)]


def compare_drives(seeds: range, cycles: int, shape: dict[str, int], **settings: Any) -> None:
    print(f"\nDrive minus random, paired: mean ± standard error. {cycles} cycles {shape or ''}")
    results = {
        name: np.array(
            [driven_life(s, cycles, shape, PraSettings(**settings, **own)) for s in seeds]
        )
        for name, own in POLICIES.items()
    }
    baseline = results.pop("random")
    print("random      improvement {:.3f}, test error {:.3f}".format(*baseline.mean(0)))
    for name, result in results.items():
        gaps = result - baseline
        mean, error = gaps.mean(0), gaps.std(0, ddof=1) / np.sqrt(N_SEEDS)
        print(
            f"{name:11} improvement {mean[0]:+.3f} ± {error[0]:.3f} (wins {sum(gaps[:, 0] > 0)}), "
            f"test error {mean[1]:+.3f} ± {error[1]:.3f} (wins {sum(gaps[:, 1] < 0)})"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=1, help="100 to 163 served for tuning")
    parser.add_argument("--large", action="store_true", help="drives at true dim 20 too: 5 minutes")
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + N_SEEDS)
    acceptance(seeds)
    robustness(seeds)
    compare_drives(seeds, 50, {})
    if args.large:
        compare_drives(seeds, 200, {"true_dim": 20, "obs_dim": 60}, hidden=40, max_frames=16)


if __name__ == "__main__":
    main()
