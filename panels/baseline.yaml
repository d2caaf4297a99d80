# A rule-based shopper that needs no model: the demo's driver and a control for experiments.
name: baseline
providers:
  rules:
    api: baseline
members:
  - {id: baseline, provider: rules, roles: [shopper]}
