"""What the provider needs of ElastiCache and moto 5.2.7 lacks: member clusters, auth tokens and parameter groups.

Each docstring says what AWS does. No server runs behind a cache.
"""

from moto.core.responses import ActionResult, EmptyResult
from moto.elasticache.exceptions import CacheClusterNotFound, ElastiCacheException
from moto.elasticache.models import ElastiCacheBackend, ReplicationGroup
from moto.elasticache.responses import ElastiCacheResponse

from patching import around


def refuse(code, message):
    raise type(code, (ElastiCacheException,), {"code": code})(message)


def operation(handler):
    setattr(ElastiCacheResponse, handler.__name__, handler)
    return handler


@around(ReplicationGroup, "__init__")
def complete_group(initialise, group, *arguments, **given):
    """NumCacheClusters counts the nodes, and a group has a reader endpoint. moto makes one node, and has none."""
    initialise(group, *arguments, **{**given, "replicas_per_node_group": (given["num_cache_clusters"] or 1) - 1})
    shard = group.node_groups[0]
    shard["reader_endpoint"] = {"address": shard["reader_endpoint_address"], "port": group.port}
    group.tokens = [given["auth_token"]] if given["auth_token"] else []


@around(ElastiCacheResponse, "describe_cache_clusters")
def describe_member(_original, response):
    """The nodes of a group are cache clusters, and only they show its version and its groups."""
    name = response._get_param("CacheClusterId")
    groups = response.elasticache_backend.replication_groups.values()
    group = next((each for each in groups if name in each.member_clusters), None)
    if not group:
        raise CacheClusterNotFound(name)
    member = {
        "CacheClusterId": name,
        "CacheClusterStatus": "available",
        "CacheNodeType": group.cache_node_type,
        "Engine": group.engine,
        "EngineVersion": f"{group.engine_version}.0",
        "CacheSubnetGroupName": group.cache_subnet_group_name,
        "CacheParameterGroup": {"CacheParameterGroupName": group.cache_parameter_group_name},
        "SecurityGroups": [{"SecurityGroupId": each} for each in group.security_group_ids or []],
        "AtRestEncryptionEnabled": group.at_rest_encryption_enabled,
        "TransitEncryptionEnabled": group.transit_encryption_enabled,
        "AuthTokenEnabled": bool(group.tokens),
    }
    return ActionResult({"CacheClusters": [member]})


@around(ElastiCacheResponse, "modify_replication_group")
def modify_members(modify, response):
    """ROTATE, the default, adds a token to the last one. SET leaves only the last. moto ignores both, and much else."""
    get = response._get_param
    [group] = response.elasticache_backend.describe_replication_groups(get("ReplicationGroupId"))
    # The token comes first, since a call that is refused changes nothing.
    if (token := get("AuthToken")) is not None:
        only = get("AuthTokenUpdateStrategy") == "SET"
        if len(token) < 16 or (only and group.tokens[-1:] != [token]):
            refuse("InvalidParameterValue", "Invalid AuthToken provided.")
        group.tokens = [token] if only else [*group.tokens[-1:], token]
    group.engine_version = get("EngineVersion") or group.engine_version
    group.cache_parameter_group_name = get("CacheParameterGroupName") or group.cache_parameter_group_name
    group.security_group_ids = get("SecurityGroupIds") or group.security_group_ids
    return modify(response)


@around(ElastiCacheBackend, "delete_replication_group")
def finish_deleting(delete, backend, replication_group_id, retain_primary_cluster):
    """A deleted group goes in the end. moto keeps it for ever."""
    group = delete(backend, replication_group_id, retain_primary_cluster)
    backend.tagging_service.delete_all_tags_for_resource(group.arn)
    return backend.replication_groups.pop(replication_group_id)


@operation
def delete_cache_subnet_group(response):
    backend = response.elasticache_backend
    group = backend.cache_subnet_groups.pop(response._get_param("CacheSubnetGroupName"))
    backend.tagging_service.delete_all_tags_for_resource(group.arn)
    return EmptyResult()


@around(ElastiCacheBackend, "list_tags_for_resource")
def list_any_tags(_original, backend, arn):
    """A parameter group has tags too. moto refuses its ARN."""
    return backend.tagging_service.list_tags_for_resource(arn)


def parameter_groups(response):
    return vars(response.elasticache_backend).setdefault("parameter_groups", {})


def parameter_group(response):
    name = response._get_param("CacheParameterGroupName")
    return parameter_groups(response).get(name) or refuse("CacheParameterGroupNotFound", f"{name} not found.")


@operation
def create_cache_parameter_group(response):
    group = {name: response._get_param(name) for name in ("CacheParameterGroupName", "CacheParameterGroupFamily")}
    name = group["CacheParameterGroupName"]
    arn = f"arn:aws:elasticache:{response.region}:{response.current_account}:parametergroup:{name}"
    parameter_groups(response)[name] = {
        **group,
        "Description": response._get_param("Description"),
        "ARN": arn,
        "values": {},
    }
    response.elasticache_backend.add_tags_to_resource(arn, response._get_param("Tags", []))
    return ActionResult({"CacheParameterGroup": parameter_group(response)})


@operation
def describe_cache_parameter_groups(response):
    return ActionResult({"CacheParameterGroups": [parameter_group(response)]})


@operation
def modify_cache_parameter_group(response):
    changes = response._get_param("ParameterNameValues")
    parameter_group(response)["values"].update({each["ParameterName"]: each["ParameterValue"] for each in changes})
    return ActionResult(parameter_group(response))


@operation
def describe_cache_parameters(response):
    values = parameter_group(response)["values"].items()
    return ActionResult({"Parameters": [{"ParameterName": name, "ParameterValue": value} for name, value in values]})


@operation
def delete_cache_parameter_group(response):
    group = parameter_group(response)
    del parameter_groups(response)[group["CacheParameterGroupName"]]
    response.elasticache_backend.tagging_service.delete_all_tags_for_resource(group["ARN"])
    return EmptyResult()
