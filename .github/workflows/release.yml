name: release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]
permissions:
  contents: read
jobs:
  build:
    runs-on: ubuntu-24.04
    # The .deb is for this release of Debian, and the archive carries its Zydis.
    container: debian:12
    defaults:
      run:
        shell: bash
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates dpkg-dev file git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Make the archive and the .deb
        run: |
          mkdir release
          cp "$(scripts/package | tail -n 1)" release
          scripts/demo
          cmake --build build --target package
          cp build/benchrun_*.deb release
      - name: Check the archive, and write the checksums
        working-directory: release
        run: |
          name=benchrun-${GITHUB_REF_NAME#v}-linux-x86_64
          tar -xzf "$name.tar.gz" -C "$RUNNER_TEMP"
          "$RUNNER_TEMP/$name/bin/benchrun" "$RUNNER_TEMP/$name/lib/benchrun/stdlib.so" --smoke
          sha256sum benchrun* > SHA256SUMS
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: release
  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes 'See CHANGELOG.md.' ./*
