# Scrapes a fleet. Start each miner with --http-bind IP:4080, and list it under `targets`.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: midstate
    static_configs:
      - targets:
          - 127.0.0.1:4080
