name: Provider CRDs
description: Lays out the provider's own CRDs under APPDEPS_CRDS_DIR. They are not part of this repository.
runs:
  using: composite
  steps:
    - uses: actions/checkout@v5
      with:
        repository: crossplane-contrib/provider-upjet-aws
        ref: v2.6.0
        path: .tools/provider-upjet-aws
        sparse-checkout: package/crds
        persist-credentials: false
    - shell: bash
      run: |
        source=.tools/provider-upjet-aws
        target=$APPDEPS_CRDS_DIR/provider-aws-v2.6.0
        mkdir -p "$target/namespaced" "$target/cluster"
        npx tsx scripts/package/crd-files.ts namespaced | xargs -I{} cp "$source/package/crds/{}" "$target/namespaced"
        npx tsx scripts/package/crd-files.ts claim | xargs -I{} cp "$source/package/crds/{}" "$target/cluster"
        rm -rf "$source"
