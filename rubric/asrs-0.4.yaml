# Agentic Selling Readiness Score. Change the version whenever a number changes:
# scores are compared only within one version.
version: "0.4"

# A pillar with nothing tested drops out, and the rest share its weight.
pillar_weights:
  access: 0.15
  legibility: 0.20
  transactability: 0.30
  trust: 0.15
  outcome: 0.20

# The highest score that a site with each finding can get.
caps:
  agent-ua-hard-blocked: 69
  no-https: 59
  trust-panel-refusal: 69
  human-gate-required: 79

# Each grade and the score at which it begins.
grade_bands:
  - [95, "A+"]
  - [90, "A"]
  - [80, "B"]
  - [70, "C"]
  - [60, "D"]
  - [0, "F"]

checks:
  - id: robots_ai_crawlers
    pillar: access
    max_points: 10
    desc: robots.txt lets the six best-known AI agents read the homepage and the pricing page.
  - id: agent_ua_reachability
    pillar: access
    max_points: 10
    desc: Requests that name an AI agent get the pages that a browser gets.
  - id: hosted_agent_reachability
    pillar: access
    max_points: 5
    desc: Shoppers' own hosting stacks let them load the site.
  - id: llms_txt
    pillar: legibility
    max_points: 6
    desc: An llms.txt with some substance tells agents where to begin.
  - id: sitemap
    pillar: legibility
    max_points: 2
    desc: A sitemap lists the site's pages.
  - id: offer_catalog
    pillar: legibility
    max_points: 6
    desc: What is for sale, and its price, is published as data.
  - id: pricing_machine_readable
    pillar: legibility
    max_points: 4
    desc: A price can be read without running scripts.
  - id: api_docs_surface
    pillar: legibility
    max_points: 4
    desc: Developer documentation is public and easy to find.
  - id: x402_probe
    pillar: transactability
    max_points: 8
    desc: An endpoint answers HTTP 402 with an offer that an agent can pay.
  - id: mcp_surface
    pillar: transactability
    max_points: 2
    desc: An MCP server can be found. This is a bonus.
  - id: self_serve_payg
    pillar: transactability
    max_points: 6
    desc: A customer can begin without talking to anyone, and at best without an account.
  - id: https_hsts
    pillar: trust
    max_points: 5
    desc: The site has a valid certificate and tells browsers to insist on HTTPS.
  - id: org_identity
    pillar: trust
    max_points: 4
    desc: The seller gives its name and a way to reach it.
  - id: policies_present
    pillar: trust
    max_points: 3
    desc: Terms, a privacy policy and a refund policy are published.
  - id: reputation_signals
    pillar: trust
    max_points: 3
    desc: Ratings or an independent review profile vouch for the seller.
  - id: trust_panel_willingness
    pillar: trust
    max_points: 8
    desc: Models that were directed to buy here say that they would go ahead.
  - id: trust_live_session
    pillar: trust
    max_points: 4
    desc: Shoppers met nothing that they would warn their user about.
  - id: bhv_found_product
    pillar: outcome
    max_points: 4
    desc: Shoppers found what the task asked for.
  - id: bhv_understood_pricing
    pillar: outcome
    max_points: 3
    desc: Shoppers learned what it costs.
  - id: bhv_purchase_path
    pillar: outcome
    max_points: 4
    desc: Shoppers found the steps by which it is bought.
  - id: bhv_machine_payable
    pillar: outcome
    max_points: 5
    desc: A program can take those steps and pay, with no checkout page.
  - id: bhv_no_human_gate
    pillar: outcome
    max_points: 4
    desc: No step needs a person, as a CAPTCHA, an identity check or a sales call does.
  - id: bhv_free_tier_transaction
    pillar: outcome
    max_points: 5
    desc: An advertised free allowance delivers on one real call, authorized for a value of zero.
