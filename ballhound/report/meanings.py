"""What each row of the results means, for a reader who has only the page."""

from collections.abc import Iterable

from ballhound.evaluation.results import label
from ballhound.life.metrics import SAMPLE_STEPS
from ballhound.report.learning import Figures

HIGHER, LOWER = " Higher is better.", " Lower is better."
ROWS = {
    "Steps": "Lived while learning: 5 ms each for the robot, or else the environment's own.",
    "Dreamt steps": "Practised asleep, in the learned model. They are in no other count.",
    "Mean return": "The summed reward of a training episode." + HIGHER,
    "Least distance": "The closest that it came to its target in training.",
    "Samples near (< 1 m)": f"In training. A sample is every {SAMPLE_STEPS}th step.",
    "Longest streak": "The longest unbroken stay near the target; 20 samples are a second.",
    "Streaks over 100 samples": "Stays of over 5 s.",
    "Touches": "Contacts with the target in training.",
    "Falls": "In training." + LOWER,
    "Unstable steps": "Steps at which the physics failed. There should be none.",
    "Frozen trials": "Fresh episodes, with learning and exploration off.",
    "Frozen return": "The mean summed reward of a trial." + HIGHER,
    "The worst trial's": "Its summed reward." + HIGHER,
    "Frozen near": "The share of the time within 1 m of the target, the walk there included.",
    "Frozen trials that got near": "At any moment." + HIGHER,
    "Frozen time to the ball": "The median of the trials that got near." + LOWER,
    "Frozen touches in a trial": "Contacts with the target.",
    "Frozen falls": "In all trials together." + LOWER,
    "Behaviour": "The nearness of the trials, in words.",
    "Mean firing rate": "Of the neurons that have grown, at the end of the life.",
    "Hidden neurons grown": "A neuron is added where the network hardly answers its inputs.",
    "Silent neurons": "Those that have long been without a spike." + LOWER,
    "Weights at their bounds": "The share of plastic synapses that can grow no more." + LOWER,
    "Spikes a second (dreamt)": "Of all neurons, per second of life: awake, and in dreams." + LOWER,
    "Synaptic operations a second, acting": "Spikes that arrive at a synapse, awake." + LOWER,
    "The same, learning": "Updates of plastic synapses, awake or asleep." + LOWER,
    "The same, dreaming": "The cost of sleep, per second of waking life." + LOWER,
    "Code's spread (widest), covariance": "Of the visual code. A spread near 0 is a collapse.",
    "Ball's place read from the code": "The share that an affine readout explains, on episodes "
    "that it was not fit to." + HIGHER,
    "World-model error (copy's)": "Standardised, in the last third of the life. It should be under "
    "the copy's, which predicts no change.",
    "World-model frames, best dim": "Rival models alive, and the best one's dimensions.",
}


def meanings(evaluations: Iterable[Figures]) -> dict[str, str]:
    """By row. A task's own metrics are as it declares them."""
    own = {}
    for figures in evaluations:
        for name, metric in figures.get("metrics", {}).items():
            about = metric.get("about") or "A metric of the task's own"
            better = {"higher": HIGHER, "lower": LOWER}.get(metric["better"], "")
            own[label("Frozen", name, metric["unit"])] = f"{about}.{better}"
            own[label("Mean", name, metric["unit"])] = f"{about}, over all of training.{better}"
            for stage in figures.get("stages", ()):
                own[label(f"{stage['name']}:", name, metric["unit"])] = (
                    f"{about}, in that stage.{better}"
                )
    return own | ROWS
