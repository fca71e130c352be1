version: 2
project_name: unsway

builds:
  - main: ./cmd/unsway
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, CHANGELOG.md, docs]

checksum:
  name_template: checksums.txt

# CHANGELOG.md is written for users; the commit log is not.
changelog:
  disable: true

release:
  github:
    owner: unsway
    name: unsway
