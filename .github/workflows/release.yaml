name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/ci.yaml

  publish:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: "24"
          cache: npm
      - name: Check that the tag is the version in package.json
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: npm ci
      - uses: ./.github/actions/tools
      - name: Log in to the registry
        run: .tools/bin/crane auth login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
        env:
          TOKEN: ${{ github.token }}
      - name: Build and push the packages
        run: npm run package -- --repository "ghcr.io/${GITHUB_REPOSITORY_OWNER,,}" --push
      - name: Pack the command line
        run: npm pack --pack-destination _output
      - name: Create the release
        working-directory: _output
        run: |
          cp ../package/iam/*.json .
          sha256sum -- *.yaml *.json *.xpkg *.tgz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ./*.yaml ./*.json ./*.xpkg ./*.tgz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
