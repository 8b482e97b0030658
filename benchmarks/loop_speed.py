"""Training and the environments, beside bare `mj_step` replaying the same torques."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import gymnasium
import mujoco
import numpy as np

import ballhound
from ballhound.life.loop import Life
from ballhound_core.jit import kernel
from benchmarks.timing import Row, paired, seconds
from brain import Agent, CognitiveBrain
from worlds.binding import mj_step

JOINTS, COMMANDS = "Ballhound/Go2Ball-v0", "Ballhound/Go2BallCommand-v0"
SEED = 77


EXAMPLES = Path(__file__).parents[1] / "examples/parts"
STATE = mujoco.mjtState.mjSTATE_INTEGRATION


@kernel
def replay(body, torques):
    for row in torques:
        for i in range(len(row)):
            body.ctrl[i] = row[i]
        mj_step(body.model, body.data)


def python_loop(config, each_step=None):
    env, brain = gymnasium.make(JOINTS, config=config), CognitiveBrain(config.brain, config.seed)
    (obs, info), reward = env.reset(seed=config.seed), 0.0

    def live():
        nonlocal obs, info, reward
        for _ in range(config.steps):
            action = brain.process(obs, reward, info)
            if each_step:
                each_step(env.unwrapped, action, False)
            obs, reward, terminated, truncated, info = env.step(action)
            if each_step:
                each_step(env.unwrapped, action, True)
            if terminated or truncated:
                brain.new_episode(reward, terminated)
                (obs, info), reward = env.reset(), 0.0

    return seconds(live)


class Recording:
    """A life's actions and torques, and the time that MuJoCo alone needs for them."""

    def __init__(self, config):
        self.config, self.actions, episodes = config, [], []

        def note(env, action, done):
            if done:
                episodes[-1][1].append(env.data.ctrl.copy())
                self.actions.append(action)
                self.last = env.data.qpos.copy()
            elif env.data.time == 0:
                start = np.empty(mujoco.mj_stateSize(env.model, STATE))
                mujoco.mj_getState(env.model, env.data, start, STATE)
                episodes.append((start, []))

        python_loop(config, note)
        self.episodes = [(start, np.array(torques)) for start, torques in episodes]
        self.simulation = Life(config).simulation
        self.bare()
        assert (self.simulation.data.qpos == self.last).all(), "the replay is not the same life"

    def bare(self):
        simulation = self.simulation

        def play():
            for start, torques in self.episodes:
                mujoco.mj_setState(simulation.model, simulation.data, start, STATE)
                replay(simulation.body, torques)

        return seconds(play)

    def training(self):
        """All of `train`: building the model, the run's folder, its log and its checkpoints."""
        with tempfile.TemporaryDirectory() as folder:
            return seconds(lambda: ballhound.train(self.config, folder))

    def env_steps(self):
        env = gymnasium.make(JOINTS, config=self.config)
        env.reset(seed=self.config.seed)

        def play():
            for action in self.actions:
                _, _, terminated, truncated, _ = env.step(action)
                if terminated or truncated:
                    env.reset()

        return seconds(play)

    def row(self, what, ours):
        taken, ratio = paired(ours, self.bare)
        measured = f"{ratio:.0%} ({self.config.steps / taken:,.0f} steps/s)"
        return Row(what, "bare `mj_step`", measured)


def loops(steps) -> Iterator[Row]:
    """Without dreams, which shows what the waking step costs."""
    life = Recording(_config("ball", steps).changed({"brain.sleep.enabled": False}))
    yield life.row("Training with sleep off", life.training)
    yield life.row("`env.step()` from Python", life.env_steps)
    yield life.row(
        "`env.step()` and `brain.process()`, sleep off", lambda: python_loop(life.config)
    )


def lives(steps) -> Iterator[Row]:
    """The default brain, dreams included."""
    life = Recording(_config("ball", steps))
    yield life.row(f"Default training, {life.config.steps:,} steps", life.training)
    yield life.row("`env.step()` and `brain.process()`", lambda: python_loop(life.config))
    yield from presets(["dribble"], 2 * life.config.steps)
    yield from presets(["ball"], 10 * life.config.steps)


def _config(name, steps):
    source = EXAMPLES / f"{name}.yaml" if (EXAMPLES / f"{name}.yaml").exists() else name
    config = ballhound.load_config(source, [f"seed={SEED}"])
    return config.changed({"steps": steps or config.steps})


def presets(names, steps) -> Iterator[Row]:
    """Those whose world only the robot moves, so that its torques tell the whole story."""
    for name in names:
        life = Recording(_config(name, steps))
        yield life.row(f"`{name}`, {life.config.steps:,} steps", life.training)


def wakeful() -> Iterator[Row]:
    """The longest call, with sleep put off. Each call counts at its least over lives that are the
    same bit for bit, which leaves out the operating system's pauses."""

    def calls():
        env = gymnasium.make(JOINTS, config=(config := _config("onboard", 0)))
        brain = CognitiveBrain(config.brain, SEED)
        brain.stay_awake()
        (obs, info), reward = env.reset(seed=SEED), 0.0
        for _ in range(20_000):
            start = time.perf_counter()
            action = brain.process(obs, reward, info)
            yield time.perf_counter() - start
            obs, reward, terminated, truncated, info = env.step(action)
            if terminated or truncated:
                brain.new_episode(reward, terminated)
                brain.sleep()
                (obs, info), reward = env.reset(), 0.0

    longest = np.min([[*calls()] for _ in range(3)], axis=0).max()
    yield Row("The longest `brain.process()`, kept awake", "a 5 ms step", f"{longest / 0.005:.1%}")


def agent() -> Iterator[Row]:
    """Medians, which leave out the calls that hold a night."""
    env = gymnasium.make("CartPole-v1")
    agent, times = Agent(env.observation_space, env.action_space, SEED), []
    (obs, _), reward = env.reset(seed=SEED), 0.0
    for _ in range(10_000):
        start = time.perf_counter()
        action, thought = agent.process(obs, reward), time.perf_counter()
        obs, reward, terminated, truncated, _ = env.step(action)
        times.append((thought - start, time.perf_counter() - thought))
        if terminated or truncated:
            agent.new_episode(reward, terminated)
            (obs, _), reward = env.reset(), 0.0
    ours, step = np.median(times, axis=0)
    yield Row("`agent.process` on CartPole", "`env.step`", f"{ours / step:.1f} × its time")


def vectors() -> Iterator[Row]:
    for env_id, steps in ((JOINTS, 500), (COMMANDS, 40)):
        native = gymnasium.make_vec(env_id, 16)
        peers = {
            "one thread": gymnasium.make_vec(env_id, 16, threads=1),
            "`AsyncVectorEnv`": gymnasium.make_vec(env_id, 16, "async"),
        }
        stand = native.reset(seed=SEED)[0][:, :12]
        noise = np.random.default_rng(SEED).uniform(-1, 1, (steps, *native.action_space.shape))
        actions = noise if env_id == COMMANDS else stand + 0.1 * noise

        def timer(envs, actions=actions):
            def timed():
                envs.reset(seed=SEED)
                return seconds(lambda: [envs.step(action) for action in actions])

            return timed

        name = env_id.removeprefix("Ballhound/")
        for beside, peer in peers.items():
            _, ratio = paired(timer(native), timer(peer))
            yield Row(f"Native vector `{name}`, 16 robots", beside, f"{ratio:.2f} ×")
            peer.close()
        native.close()
