# Add to .gitlab-ci.yml. The job's image needs the framework, and gpudoctor on its PATH.
gpu-stack:
  stage: test
  tags: [gpu]
  script:
    - gpudoctor check --require torch --require 'gpus>=1' --also junit=gpudoctor.xml --also gpudoctor.json
  artifacts:
    when: always
    paths: [gpudoctor.json]
    reports:
      junit: gpudoctor.xml
