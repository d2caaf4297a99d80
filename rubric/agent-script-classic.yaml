# Agent Script, in six categories with levels. Change the version whenever a number changes:
# scores are compared only within one version.
version: agent-script-classic-1

# Each weight is the category's points. A category's two checks both earn the lower of
# the level that the rules find and the level that the panel finds.
pillar_weights:
  structure: 20
  deterministic_logic: 25
  instruction_resolution: 20
  architecture: 15
  actions: 10
  deployment: 10

# A file with errors blocks, whatever the points.
caps:
  does-not-compile: 59

grade_bands:
  - [90, Excellent]
  - [80, Very good]
  - [70, Good]
  - [60, Needs work]
  - [0, BLOCK]

checks:
  - id: structure_rules
    pillar: structure
    max_points: 15
    desc: Uneven spacing gives 15 of 20, mixed indentation or an unknown block 5, and a missing block or other error 0.
  - id: structure_judged
    pillar: structure
    max_points: 5
    desc: Lacking an optional block that is plainly needed gives 10 of 20.
  - id: logic_rules
    pillar: deterministic_logic
    max_points: 10
    desc: An untested result gives 20 of 25. An unguarded action with a sensitive name gives 15, until a panel judges it.
  - id: logic_judged
    pillar: deterministic_logic
    max_points: 15
    desc: Small gaps give 20 of 25, some security in prose 15, an unguarded critical action 10, and all security in prose 0.
  - id: resolution_rules
    pillar: instruction_resolution
    max_points: 15
    desc: Small slips give 15 of 20, logic or bare references in prompt text 10, and showing a value before loading it 5.
  - id: resolution_judged
    pillar: instruction_resolution
    max_points: 5
    desc: Conditions left to prose give 15 or 10 of 20, and a wrong idea of the order of resolution 0.
  - id: architecture_rules
    pillar: architecture
    max_points: 8
    desc: Redundancy gives 12 of 15, an orphan, loop or lost delegate 9, and doing everything in start_agent 0.
  - id: architecture_judged
    pillar: architecture
    max_points: 7
    desc: Overlap gives 12 of 15, too much breadth 9, and one subagent for several concerns 5.
  - id: actions_rules
    pillar: actions
    max_points: 7
    desc: A missing description gives 8 of 10, a mapping fault 2, and an invalid action 0.
  - id: actions_judged
    pillar: actions
    max_points: 3
    desc: An unhandled failure gives 8 of 10, and an unsuitable protocol 5.
  - id: deployment_rules
    pillar: deployment
    max_points: 10
    desc: Warnings give 8 of 10, errors or a wrong user or name 5, and missing metadata 2.
