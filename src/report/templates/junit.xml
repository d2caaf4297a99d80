{%- let report = card.report -%}
<testsuite name="{{ report.header.name() }}" tests="{{ cases.len() }}" failures="{{ count(Ending::Failure) }}" errors="{{ count(Ending::Error) }}" skipped="{{ count(Ending::Skipped) }}"{% if !report.header.generated_at.is_empty() %} timestamp="{{ report.header.generated_at }}"{% endif %}>
  <properties>
    <property name="grade" value="{{ report.rollup.grade }}"/>
    {% if let Some(score) = report.rollup.overall_score -%}
    <property name="overall_score" value="{{ score }}"/>
    {% endif -%}
    <property name="rubric_version" value="{{ report.rubric_version }}"/>
    <property name="run_id" value="{{ report.header.run_id }}"/>
  </properties>
  {% for case in cases -%}
  <testcase classname="{{ report.header.name() }}.{{ case.group }}" name="{{ case.name }}">
    {%- if case.ending != Ending::Passed -%}
    <{{ case.ending }} message="{{ case.message }}">{{ case.detail }}</{{ case.ending }}>
    {%- endif -%}
  </testcase>
  {% endfor -%}
  <system-out>{{ card.caveats().join("\n") }}</system-out>
</testsuite>
