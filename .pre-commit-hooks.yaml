- id: prgate
  name: prgate lint commit
  description: Checks the commit message against .github/prgate.yml.
  entry: prgate lint commit
  language: python
  stages: [commit-msg]
