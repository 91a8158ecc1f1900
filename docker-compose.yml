services:
  scorecards:
    build: .
    ports:
      - "127.0.0.1:8000:8000"
    environment:
      SCORECARDS_API_KEYS: ${SCORECARDS_API_KEYS:-}
      SCORECARDS_JOB_SECONDS: 300
    read_only: true
    tmpfs:
      - /tmp:size=64m
    mem_limit: 4g
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    stop_grace_period: 90s
    restart: unless-stopped
