{{- $other := eq .Values.flavour "claim" | ternary "appdependencies.deps.cloudctl.io" "xappdependencies.deps.cloudctl.io" }}
{{- if lookup "apiextensions.crossplane.io/v2" "CompositeResourceDefinition" "" $other }}
{{- fail "flavour: the cluster has the other flavour, and can have only one" }}
{{- end }}

{{- range $path := list "base/function.yaml" (printf "%s/configuration.yaml" .Values.flavour) }}
{{- $package := include "appdeps.read" (list $ $path) | fromJsonArray | first }}
{{- $image := printf "%s/%s" $.Values.repository (base $package.spec.package) }}
{{- $_ := set $package.metadata "name" (include "appdeps.packageName" $image) }}
{{- $_ := set $package.spec "package" $image }}
{{- if eq $package.kind "Configuration" }}
{{- /* Its dependencies are the providers of most services, whichever are chosen. */}}
{{- $_ := set $package.spec "skipDependencyResolution" true }}
{{- /* Only one can own the XRD, and deleting that one deletes every app. */}}
{{- range (lookup $package.apiVersion $package.kind "" "").items }}
{{- $same := hasPrefix (regexReplaceAll "[:@].*" (base .spec.package) ":") (base $image) }}
{{- if and $same (ne .metadata.name $package.metadata.name) }}
{{- fail (printf "repository: the cluster has the Configuration %s, of %s, and %s could not take its apps over. Only the host of the repository can change" .metadata.name .spec.package $package.metadata.name) }}
{{- end }}
{{- end }}
{{- end }}
{{- include "appdeps.kept" $package }}
{{- end }}

{{- $providers := .Files.Get "providers.yaml" | fromYaml }}
{{- $groups := list }}
{{- range .Values.services }}
{{- $groups = concat $groups (get $providers.services .) }}
{{- end }}
{{- range append (.Values.settings.namespaceOverrides | default list) .Values.settings }}
{{- if ne (.identity | default "irsa") "irsa" }}
{{- $groups = append $groups $providers.podIdentity }}
{{- end }}
{{- end }}
{{- $names := list }}
{{- range $groups | uniq | sortAlpha }}
{{- $names = append $names (printf "provider-aws-%s" .) }}
{{- end }}
{{- /* Each depends on any version of this one, in the repository that it was built for. From a mirror it would be a second copy. */}}
{{- if eq .Values.providers.repository "xpkg.crossplane.io/crossplane-contrib" }}
{{- /* First, since Crossplane creates it when it finds one of the others without it. */}}
{{- $names = prepend $names "provider-family-aws" }}
{{- end }}
{{- range .Values.providers.install | ternary $names list }}
{{- $image := printf "%s/%s:%s" $.Values.providers.repository . $.Values.providers.version }}
{{- /* Argo CD prunes what Helm would keep, and a provider takes its kinds with it. */}}
{{- $unpruned := dict "argocd.argoproj.io/sync-options" "Prune=false,Delete=false" }}
{{- $metadata := dict "name" (include "appdeps.packageName" $image) "annotations" $unpruned }}
{{- include "appdeps.kept" (dict "apiVersion" "pkg.crossplane.io/v1" "kind" "Provider" "metadata" $metadata "spec" (dict "package" $image)) }}
{{- end }}
