"""One step of thought, from senses to joint targets."""

from collections.abc import Mapping

import numpy as np

from ballhound_core import observation as at
from ballhound_core.arrays import F64
from ballhound_core.jit import kernel
from ballhound_core.records import Record
from ballhound_core.rng import seeded
from ballhound_core.sighting import Sighting
from brain import coding, foresight, health, modulator, rstdp, snn, task_pe
from brain.settings import BrainSettings
from brain.wiring import build_network, weight_bound
from cpg import gait


class Mind(Record):
    settings: BrainSettings
    belief: Sighting
    pe: task_pe.TaskPe
    fore: foresight.Foresight
    net: snn.Network
    rule: rstdp.Plasticity
    mod: modulator.Modulator
    motor: coding.Motor
    gait: gait.Gait
    health: health.Health
    speed: float = 0.0  # the command
    turn: float = 0.0
    paused: bool = False  # plasticity, while the ball is unseen
    frozen: bool = False


def new_mind(settings: BrainSettings, seed: int) -> Mind:
    net = build_network(settings.snn, seed)
    return Mind(
        settings=settings,
        belief=Sighting(),
        pe=task_pe.new_task_pe(settings.task_pe),
        fore=foresight.new_foresight(settings.world_model, seed),
        net=net,
        rule=rstdp.new_plasticity(net, weight_bound(settings.snn)),
        mod=modulator.new_modulator(settings.signal, settings.snn.hidden, seed),
        motor=coding.Motor(rng=seeded(seed, "exploration")),
        gait=gait.new_gait(settings.cpg),
        health=health.Health(last_spike=np.full(len(net.current), -1)),
    )


@kernel
def think(mind: Mind, obs: F64, reward: float, seen: Sighting) -> None:
    """Leaves the joint targets in `mind.gait.targets`."""
    settings, belief = mind.settings, mind.belief
    perceive(mind, obs, seen)
    if belief.present:
        task_pe.update(settings.task_pe, mind.pe, belief.distance)
    else:
        mind.pe.value, mind.pe.count = 0.0, 0
    coding.encode(settings.coding, mind.net, obs[at.SPEED], obs[at.TURN_RATE], belief)
    coding.boost_vision(mind.net, settings.task_pe.vision_boost, mind.pe.value)
    plastic = is_plastic(mind)
    spike(mind, plastic)
    if plastic:
        learn(mind, reward)
    if belief.present or not settings.world_model.enabled:
        mind.speed, mind.turn = coding.command(settings.motor, mind.motor)
    else:
        mind.speed, mind.turn = foresight.chosen_command(mind.fore)
    brake = gait.proximity_brake(settings.cpg, belief.distance) if belief.present else 1.0
    gait.compute(settings.cpg, mind.gait, obs, mind.speed, mind.turn, brake)


@kernel
def is_plastic(mind: Mind) -> bool:
    return mind.settings.learn and not (mind.frozen or mind.paused)


@kernel
def perceive(mind: Mind, obs: F64, seen: Sighting) -> None:
    """Update the belief about the ball, and let the world model learn from what is really seen."""
    settings, fore, belief = mind.settings.world_model, mind.fore, mind.belief
    unseen = seen.present and not seen.visible
    imagining = unseen and settings.enabled and mind.settings.imagine and fore.steps > 0
    if unseen != mind.paused:  # no trace, pair or departure may span a belief and a sighting
        interrupt(mind)
        mind.paused = unseen
    belief.present, belief.visible = seen.present, seen.visible
    if not imagining:
        belief.distance, belief.heading = seen.distance, seen.heading
    if not (settings.enabled and foresight.follow(settings, fore, obs, mind.speed, mind.turn)):
        return
    if imagining:
        foresight.imagine(settings, fore, belief)
    elif not unseen:
        foresight.look(fore, belief)
        if not mind.frozen:
            foresight.learn(settings, fore)
        if not seen.present:
            foresight.choose(settings, fore)


@kernel
def spike(mind: Mind, plastic: bool) -> None:
    settings, net = mind.settings, mind.net
    if not mind.frozen:
        coding.explore(settings.motor, mind.motor, net, settings.snn.motor_pool)
    for _ in range(settings.snn.substeps):
        if plastic:
            rstdp.step(settings.snn, net, mind.rule)
            modulator.listen(mind.mod, net.neurons.fired[coding.N_INPUTS :])
        else:
            snn.step(settings.snn, net)
        coding.decode(settings.motor, settings.snn, mind.motor, net)
        health.count_spikes(mind.health, net)
    health.review(mind.health, net, mind.rule.bound)


@kernel
def learn(mind: Mind, reward: float) -> None:
    settings, mod, fore = mind.settings, mind.mod, mind.fore
    by_task = mind.belief.present and settings.signal.from_task
    error = mind.pe.value if by_task else foresight.surprise(fore)
    reward += settings.signal.drive_weight * fore.drive
    mod.total += modulator.combine(settings.signal, reward, error)
    mod.steps += 1
    if mod.steps >= settings.snn.window_steps:
        apply_rstdp(mind, modulator.close_window(settings.signal, mod, settings.snn.window))


@kernel
def apply_rstdp(mind: Mind, signal: float) -> None:
    if is_plastic(mind):
        rstdp.apply_rstdp(mind.settings.snn, mind.net, mind.rule, signal)


@kernel
def interrupt(mind: Mind) -> None:
    rstdp.clear(mind.rule)
    modulator.interrupt(mind.mod)
    mind.pe.count = mind.fore.ticks = 0


@kernel
def new_episode(mind: Mind, final_reward: float) -> None:
    """Learn from the last step's reward, which no later step brings, and stand up afresh."""
    settings = mind.settings
    if final_reward != 0:
        apply_rstdp(mind, modulator.last_word(settings, final_reward))
    interrupt(mind)
    foresight.start_episode(mind.fore)
    gait.stand(settings.cpg, mind.gait)
    mind.speed = mind.turn = mind.pe.value = 0.0
    mind.paused = False


def freeze(mind: Mind) -> None:
    mind.frozen = True
    mind.net.exploration[:] = 0


def adopt(mind: Mind, saved: Mapping[str, np.ndarray]) -> None:
    """Take over a saved mind's synapses, critic and world model, and nothing of its moment."""
    learned = ("net.fixed.", "net.plastic.", "net.drive", "mod.weights", "fore.model.")
    kept = {name: value for name, value in saved.items() if name.startswith(learned)}
    mind.restore(mind.export() | kept)
