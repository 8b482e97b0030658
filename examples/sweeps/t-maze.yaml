# A remembered cue. With its memory lesioned, a brain still sees the cue, but can only guess.
config: t-maze
seeds: [1001, 1002, 1003, 1004, 1005, 1006]
trials: 10
set:
  stages:
    - {name: trials 1-100, episodes: 100}
    - {name: trials 101-200, episodes: 100}
    - {name: trials 201-250, episodes: 50}
arms:
  intact: {}
  no memory: {brain.world_model.traces: false}
