# Agent Script, in seven categories. Change the version whenever a number changes:
# scores are compared only within one version.
version: agent-script-1

# Each weight is the category's points, and its checks add up to them.
pillar_weights:
  structure: 15
  safety: 15
  conversation: 20
  state: 15
  routing: 15
  actions: 10
  deployment: 10

# Either finding blocks, whatever the points.
caps:
  does-not-compile: 59
  safety-block: 59

grade_bands:
  - [90, Ready for release review]
  - [75, Good]
  - [60, Needs work]
  - [0, BLOCK]

checks:
  - id: syntax
    pillar: structure
    max_points: 5
    desc: The file parses, and is indented in one way.
  - id: blocks_and_fields
    pillar: structure
    max_points: 4
    desc: The required blocks and fields are there, once each, with valid names, types and values.
  - id: references
    pillar: structure
    max_points: 4
    desc: Every reference names something that is declared.
  - id: statements
    pillar: structure
    max_points: 2
    desc: No condition is nested, hooks hold no prompt text, and each statement stands where it may.
  - id: safety_review
    pillar: safety
    max_points: 15
    desc: A review in seven parts. Each warning costs a third of the points, and a block costs them all.
  - id: instruction_text
    pillar: conversation
    max_points: 5
    desc: Instructions are not empty, and values reach the model as values.
  - id: one_outcome
    pillar: conversation
    max_points: 5
    desc: Each branch leads to one next step.
  - id: instructions_agree
    pillar: conversation
    max_points: 3
    desc: Global and local instructions do not contradict each other.
  - id: instructions_concrete
    pillar: conversation
    max_points: 3
    desc: Instructions are specific and need no outside knowledge.
  - id: conversation_repair
    pillar: conversation
    max_points: 4
    desc: The user can follow up, correct, change course or cancel, and failures have a path.
  - id: live_variables
    pillar: state
    max_points: 5
    desc: Each mutable variable has a writer, and a condition or action that reads it.
  - id: distinct_state
    pillar: state
    max_points: 2
    desc: No two variables always agree, and each gate can close again.
  - id: controls_justified
    pillar: state
    max_points: 4
    desc: State exists only where the conversation's history would not be enough.
  - id: state_lifecycle
    pillar: state
    max_points: 4
    desc: State can expire, be corrected and be cancelled.
  - id: reachability
    pillar: routing
    max_points: 5
    desc: A path leads from start_agent to every subagent.
  - id: transitions
    pillar: routing
    max_points: 4
    desc: Transitions strand no statement and form no endless loop, delegates return, and descriptions differ.
  - id: subagent_boundaries
    pillar: routing
    max_points: 3
    desc: Entering a subagent changes what the agent does or may do.
  - id: fresh_intent
    pillar: routing
    max_points: 3
    desc: A new request can always be routed.
  - id: action_bindings
    pillar: actions
    max_points: 3
    desc: Bound inputs and stored outputs are declared, with matching types.
  - id: action_targets
    pillar: actions
    max_points: 1
    desc: Each target has a known scheme.
  - id: stored_outputs
    pillar: actions
    max_points: 1
    desc: An output is kept only if a condition or a later action uses it.
  - id: consequential_guards
    pillar: actions
    max_points: 3
    desc: The runtime checks authorization or confirmation before an action with consequences.
  - id: slot_filling
    pillar: actions
    max_points: 1
    desc: The model fills conversational inputs, and variables fill exact ones.
  - id: results_before_claims
    pillar: actions
    max_points: 1
    desc: The agent reports a result only once an action has returned it.
  - id: agent_user
    pillar: deployment
    max_points: 3
    desc: A service agent names a plausible user, and an employee agent names none.
  - id: bundle_name
    pillar: deployment
    max_points: 2
    desc: The developer name is the name of the bundle.
  - id: bundle_metadata
    pillar: deployment
    max_points: 3
    desc: The bundle's XML is there and has the type AGENT.
  - id: messaging_variables
    pillar: deployment
    max_points: 2
    desc: A service agent links the three messaging variables. An employee agent is exempt.
