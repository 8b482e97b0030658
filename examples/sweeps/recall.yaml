# Vision is mirrored, and then put right. Is the old world known again faster than the new was learned?
config: ball
seeds: [1001, 1002, 1003, 1004, 1005, 1006]
trials: 4
set:
  stages:
    - {name: normal, steps: 30000}
    - {name: just mirrored, steps: 5000, set: {world.mirror_vision: true}}
    - {name: mirrored, steps: 25000}
    - {name: just restored, steps: 2000, set: {world.mirror_vision: false}}
arms:
  recall: {}
  one world: {brain.world_model.event_head.recall: false}
