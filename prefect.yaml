# `bnqa deploy` starts a local server, pool and worker and deploys all of these. On a server of
# your own: BNQA_WORKSPACE=/absolute/path prefect --no-prompt deploy --all
name: bnqa

# bnqa is installed where the worker runs, so there is no code to fetch.
pull:
  - prefect.deployments.steps.set_working_directory:
      directory: .

definitions:
  common: &common
    parameters:
      workspace: "{{ $BNQA_WORKSPACE }}"
    work_pool:
      name: bnqa
    concurrency_limit:
      limit: 1
      collision_strategy: CANCEL_NEW
      grace_period_seconds: 60

deployments:
  - <<: *common
    name: nightly
    entrypoint: flows.pipeline.build
    schedules:
      - cron: "0 3 * * *"
        timezone: Asia/Dhaka
        slug: nightly

  - <<: *common
    name: on-demand
    entrypoint: flows.pipeline.collect

  - <<: *common
    name: gpu
    entrypoint: flows.pipeline.self_train
    work_pool:
      name: bnqa-gpu

  - <<: *common
    name: on-demand
    entrypoint: flows.pipeline.baselines

  - <<: *common
    name: on-demand
    entrypoint: flows.pipeline.generate_questions

  - <<: *common
    name: on-demand
    entrypoint: flows.pipeline.release
