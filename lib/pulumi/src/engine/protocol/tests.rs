//! Holds the hand-written field numbers against the code generated from Pulumi's descriptors.

use std::time::Duration;

use prost::Message;
use pulumi_proto::pulumirpc as rpc;
use pulumi_value::Properties;
use pulumi_value::wire::{Writer, encode_properties, encode_value};

use super::*;

fn sent<M: Message + Default>(request: Request) -> M {
    M::decode(encode(&request).unwrap().as_slice()).unwrap()
}

fn received(request: Request, response: &impl Message) -> Reply {
    decode(method(&request).1, &response.encode_to_vec()).unwrap()
}

fn properties() -> Properties {
    Properties::from([("key".into(), "value".into())])
}

fn target() -> Target {
    Target {
        provider: "provider".into(),
        version: "version".into(),
        download_url: "url".into(),
        package_ref: "package".into(),
    }
}

use crate::engine::{AliasSpec, Callback, Invocation, Lifecycle, Registration, Reply, Target};

/// Each part holds its own name, so that two which are swapped show.
fn registration() -> Box<Registration> {
    let one = |name: &str| vec![name.to_owned()];
    let callback = |token: &str| {
        vec![Callback {
            target: "target".into(),
            token: token.into(),
        }]
    };
    Box::new(Registration {
        token: "token".into(),
        name: "name".into(),
        parent: Some("parent".into()),
        custom: true,
        remote: false,
        inputs: properties().into(),
        dependencies: vec!["dependency".into()],
        property_dependencies: [("key".into(), vec!["source".into()])].into(),
        target: target(),
        providers: [("cloud".into(), "inherited".into())].into(),
        import_id: "id".into(),
        aliases: vec![AliasSpec {
            name: "old".into(),
            token: "kind".into(),
            no_parent: true,
            ..AliasSpec::default()
        }],
        deleted_with: "owner".into(),
        replace_with: one("twin"),
        replacement_trigger: Some(1.into()),
        policy: Lifecycle {
            protect: Some(false),
            retain_on_delete: Some(true),
            delete_before_replace: Some(false),
            ignore_changes: one("ignored"),
            replace_on_changes: one("replacing"),
            hide_diffs: one("hidden"),
            secret_outputs: one("secret"),
            timeouts: [
                Some(Duration::from_millis(1500)),
                None,
                None,
                Some(Duration::from_secs(600)),
            ],
            env_var_mappings: [("FROM".into(), "TO".into())].into(),
        },
        hooks: ["bc", "ac", "bu", "au", "bd", "ad", "oe"].map(one),
        transforms: callback("transform"),
        migrations: callback("migration"),
        position: crate::engine::Position {
            frames: vec![("file:///main.rs".into(), 3, 4)],
            caller: Some("caller".into()),
        },
    })
}

/// Checks the options, whose names are alike in both messages.
macro_rules! assert_options {
    ($sent:ident) => {
        assert_eq!(
            [
                &$sent.provider,
                &$sent.version,
                &$sent.plugin_download_url,
                &$sent.deleted_with
            ],
            ["provider", "version", "url", "owner"]
        );
        let lists = [
            &$sent.ignore_changes,
            &$sent.replace_on_changes,
            &$sent.additional_secret_outputs,
            &$sent.replace_with,
        ];
        assert_eq!(
            lists.map(|list| list.concat()),
            ["ignored", "replacing", "secret", "twin"]
        );
        assert_eq!(
            ($sent.protect, $sent.retain_on_delete),
            (Some(false), Some(true))
        );
        assert_eq!($sent.providers["cloud"], "inherited");
        assert_eq!(
            $sent.replacement_trigger.as_deref(),
            Some(&*encode_value(&1.into()).unwrap())
        );
        let limits = $sent.custom_timeouts.clone().unwrap();
        assert_eq!(
            [limits.create, limits.update, limits.read],
            ["1.5s", "", "600s"]
        );
        let hooks = $sent.hooks.clone().unwrap();
        let hooks = [
            hooks.before_create,
            hooks.after_create,
            hooks.before_update,
            hooks.after_update,
            hooks.before_delete,
            hooks.after_delete,
            hooks.on_error,
        ];
        assert_eq!(hooks.concat(), ["bc", "ac", "bu", "au", "bd", "ad", "oe"]);
        let Some(rpc::alias::Alias::Spec(alias)) = &$sent.aliases[0].alias else {
            panic!("the alias is no spec")
        };
        assert_eq!([&alias.name, &alias.r#type], ["old", "kind"]);
        assert!(alias.parent == Some(rpc::alias::spec::Parent::NoParent(true)));
    };
}

#[test]
fn a_registration_has_every_option() {
    let sent: rpc::RegisterResourceRequest = sent(Request::Register(registration()));
    assert_options!(sent);
    assert_eq!(
        [
            &sent.r#type,
            &sent.name,
            &sent.parent,
            &sent.import_id,
            &sent.package_ref
        ],
        ["token", "name", "parent", "id", "package"]
    );
    assert_eq!(
        sent.object.as_deref(),
        Some(&*encode_properties(&properties()).unwrap())
    );
    assert_eq!(
        [
            &sent.dependencies,
            &sent.property_dependencies["key"].urns,
            &sent.hide_diffs
        ]
        .map(|list| list.concat()),
        ["dependency", "source", "hidden"]
    );
    assert_eq!(
        [
            &sent.transforms[0].token,
            &sent.state_migrations[0].token,
            &sent.env_var_mappings["FROM"]
        ],
        ["transform", "migration", "TO"]
    );
    assert!(sent.stack_trace.unwrap().frames[0].pc == sent.source_position);
    assert_eq!(sent.parent_stack_trace_handle, "caller");
    assert_eq!(
        sent.source_position.map(|at| (at.line, at.column)),
        Some((3, 4))
    );
    assert!(
        sent.custom
            && !sent.remote
            && !sent.delete_before_replace
            && sent.delete_before_replace_defined
    );
    assert!(sent.accept_secrets && sent.accept_resources && sent.accepts_byte_string);
    assert!(sent.supports_partial_values && sent.supports_result_reporting && sent.alias_specs);
}

#[test]
fn a_transform_has_every_option() {
    let mut out = Writer::default();
    transform_options(&mut out, &registration()).unwrap();
    let sent = rpc::TransformResourceOptions::decode(out.into_bytes().as_slice()).unwrap();
    assert_options!(sent);
    assert_eq!(
        [
            sent.depends_on.concat(),
            sent.hide_diff.concat(),
            sent.import
        ],
        ["dependency", "hidden", "id"]
    );
    assert_eq!(sent.delete_before_replace, Some(false));
}

#[test]
fn what_is_unset_is_left_to_be_inherited() {
    let sent: rpc::RegisterResourceRequest = sent(Request::Register(Box::default()));
    assert_eq!((sent.protect, sent.retain_on_delete), (None, None));
    assert!(
        !sent.delete_before_replace_defined
            && sent.custom_timeouts.is_none()
            && sent.hooks.is_none()
    );
}

#[test]
fn reads_and_calls_name_their_provider_and_dependencies() {
    macro_rules! assert_target {
        ($sent:ident) => {
            assert_eq!(
                [
                    $sent.provider,
                    $sent.version,
                    $sent.plugin_download_url,
                    $sent.package_ref
                ],
                ["provider", "version", "url", "package"]
            );
        };
    }
    let call = || {
        Box::new(Invocation {
            token: "token".into(),
            dependencies: vec!["dependency".into()],
            argument_dependencies: [("key".into(), vec!["source".into()])].into(),
            takes_output_values: true,
            parent: Some("parent".into()),
            target: target(),
            ..Invocation::default()
        })
    };
    let read: rpc::ReadResourceRequest = sent(Request::Read(registration()));
    assert_target!(read);
    assert_eq!(
        [
            read.id,
            read.parent,
            read.dependencies.concat(),
            read.additional_secret_outputs.concat()
        ],
        ["id", "parent", "dependency", "secret"]
    );
    assert!(read.accept_secrets && read.accept_resources && read.properties.is_some());

    let invoke: rpc::ResourceInvokeRequest = sent(Request::Invoke(call()));
    assert_target!(invoke);
    assert_eq!(
        [invoke.tok, invoke.parent, invoke.depends_on.concat()],
        ["token", "parent", "dependency"]
    );
    assert!(invoke.accept_resources && invoke.accept_output_values && invoke.args.is_some());

    let method: rpc::ResourceCallRequest = sent(Request::Call(call()));
    assert_target!(method);
    assert!(method.arg_dependencies["key"].urns == ["source"] && method.accept_output_values);

    let exists: rpc::ExistsResourceRequest = sent(Request::Exists(call(), "id".into()));
    assert_target!(exists);
    assert_eq!(
        [exists.r#type, exists.id, exists.parent],
        ["token", "id", "parent"]
    );
}

#[test]
fn responses_become_replies() {
    let object = Some(encode_properties(&properties()).unwrap());
    let failed = rpc::RegisterResourceResponse {
        urn: "urn".into(),
        id: "id".into(),
        object,
        result: rpc::Result::Fail.into(),
        ..Default::default()
    };
    let reply = received(Request::Register(Box::default()), &failed);
    assert_eq!(
        (&*reply.urn, &*reply.id, reply.unknown),
        ("urn", "id", true)
    );
    assert_eq!(reply.encoded, encode_properties(&properties()).unwrap());

    let read = rpc::ReadResourceResponse {
        id: "id".into(),
        unknown: true,
        ..Default::default()
    };
    let reply = received(Request::Read(Box::default()), &read);
    assert!(reply.id == "id" && reply.unknown);

    let failures = vec![rpc::CheckFailure {
        property: "key".into(),
        reason: "why".into(),
    }];
    let sources = rpc::call_response::ReturnDependencies {
        urns: vec!["a".into(), "b".into()],
    };
    let called = rpc::CallResponse {
        failures,
        return_dependencies: [("key".into(), sources)].into(),
        ..Default::default()
    };
    let reply = received(Request::Call(Box::default()), &called);
    assert_eq!(reply.failures, [("key".into(), "why".into())]);
    assert_eq!(reply.property_dependencies["key"], ["a", "b"]);
}

#[test]
fn an_input_that_depends_on_nothing_is_listed_with_no_urns() {
    let mut resource = registration();
    resource.inputs.0.push(("plain".into(), 1.into()));
    let sent: rpc::RegisterResourceRequest = sent(Request::Register(resource));
    let urns = |key: &str| sent.property_dependencies[key].urns.clone();
    assert_eq!(
        (urns("key"), urns("plain")),
        (vec!["source".into()], vec![])
    );
}

#[test]
fn the_outputs_of_a_component_and_large_ones_are_decoded_at_once() {
    let large = Properties::from([("key".into(), "x".repeat(5_000).into())]);
    for (remote, outputs) in [(true, properties()), (false, large)] {
        let response = rpc::RegisterResourceResponse {
            object: Some(encode_properties(&outputs).unwrap()),
            ..Default::default()
        };
        let resource = Box::new(Registration {
            remote,
            ..Registration::default()
        });
        let reply = received(Request::Register(resource), &response);
        assert!(reply.encoded.is_empty() && reply.properties == outputs);
    }
}
