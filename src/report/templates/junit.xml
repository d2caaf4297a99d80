{%- let report = card.report -%}
<testsuite name="{{ report.header.name() }}" tests="{{ cases.len() }}" failures="{{ count(CaseResult::Failure) }}" errors="{{ count(CaseResult::Error) }}" skipped="{{ count(CaseResult::Skipped) }}"{% if !report.header.generated_at.is_empty() %} timestamp="{{ report.header.generated_at }}"{% endif %}>
  <properties>
    <property name="grade" value="{{ report.rollup.grade }}"/>
    {% if let Some(score) = report.rollup.overall_score -%}
    <property name="overall_score" value="{{ score }}"/>
    {% endif -%}
    <property name="rubric_version" value="{{ report.rubric_version }}"/>
    <property name="run_id" value="{{ report.header.run_id }}"/>
    {%- for (name, value) in report.measured_with() %}
    <property name="{{ name }}" value="{{ value }}"/>
    {%- endfor %}
  </properties>
  {% for case in cases -%}
  <testcase classname="{{ report.header.name() }}.{{ case.group }}" name="{{ case.name }}">
    {%- if case.result != CaseResult::Passed -%}
    <{{ case.result }} message="{{ case.message }}">{{ case.detail }}</{{ case.result }}>
    {%- endif -%}
  </testcase>
  {% endfor -%}
  <system-out>{{ card.caveats().join("\n") }}</system-out>
</testsuite>
