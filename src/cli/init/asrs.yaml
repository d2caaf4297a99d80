# yaml-language-server: $schema=asrs.schema.json
#
# The sites that `asrs run asrs.yaml` scores. Add --dry-run to see the plan and its cost without sending anything.
# ${NAME} is read from the environment, so no secret needs to be in this file.

# Options on the command line win over these, and a site's own settings win over both.
defaults:
  # Exit with 1 if a site is worse than in its last run, or under a score.
  fail_on_regression: true
  # fail_under: 70

  # Without a panel only the static checks run, which need no key and cost nothing.
  # panel: default
  # trials: auto

  # Let the sessions of an unchanged site stand for a week, so that it costs nothing.
  # reuse: 7d

  # The most to spend on models, in US dollars.
  # budget: 40
  # monthly_budget: 300

sites:
  - site: shop.example

  # A site with each of its own settings:
  #
  # - site: staging.shop.example
  #   label: Staging
  #   group: acme                # for a report of one client's sites
  #   task: buy one mug
  #   allow: cart                # read, or cart or order on a site that you run or have leave to test
  #   fail_under: 60
  #   fail_on_regression: false
  #   basic_auth: "qa:${STAGING_PASSWORD}"
  #   headers: {x-preview-bypass: "${BYPASS}"}
  #   cookies: {storefront_digest: "${DIGEST}"}
  #   credential_hosts: [api.staging.shop.example]
  #   accept: {mcp_surface: Not planned}
