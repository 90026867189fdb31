name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        java: [17, 25]
    env:
      COSMOS_KV_TEST_EMULATOR_IMAGE: none
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: ${{ matrix.java }}
          cache: maven
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  # Microsoft's emulator has faults of its own, so its result stands apart.
  emulator:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    env:
      COSMOS_KV_TEST_EMULATOR_IMAGE: mcr.microsoft.com/cosmosdb/linux/azure-cosmos-emulator:vnext-EN20260907
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      - run: docker pull "$COSMOS_KV_TEST_EMULATOR_IMAGE"
      - run: >-
          mvn -B -ntp -Dnolint -Plong -pl emulator-tests -am test -Dsurefire.failIfNoSpecifiedTests=false
          -Dtest='ServiceFactsTest#emulator,CosmosConformanceTest#emulator,cosmoskv/suites/cosmos/MigrationTest'
