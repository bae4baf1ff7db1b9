//! The part of Yandex Cloud's gRPC API that the provider calls and the stand-in serves.
//!
//! It holds generated messages only, and must never hold behaviour: the stand-in judges the
//! provider, so the two share none. `xtask/protogen` lists the methods.

/// A request, and the method that takes it.
pub trait Call: prost::Message + Default {
    /// What the method returns.
    type Reply: prost::Message + Default;
    /// The method's path, as `/package.Service/Method`.
    const PATH: &str;
}

pub use generated::google::rpc::Status;
pub use generated::google::r#type::{DayOfWeek, TimeOfDay};
pub use generated::yandex::cloud::{
    access, endpoint, iam::v1 as iam, k8s::v1 as k8s, kms::v1 as kms, operation, vpc::v1 as vpc,
};

#[allow(missing_docs, deprecated, clippy::all, rustdoc::all)]
mod generated {
    macro_rules! package {
        ($name:ident, $file:literal) => {
            pub mod $name {
                include!(concat!("generated/", $file, ".rs"));
            }
        };
        ($name:ident::v1, $file:literal) => {
            pub mod $name {
                package!(v1, $file);
            }
        };
    }

    pub mod google {
        package!(rpc, "google.rpc");
        package!(r#type, "google.type");
    }

    pub mod yandex {
        pub mod cloud {
            package!(access, "yandex.cloud.access");
            package!(endpoint, "yandex.cloud.endpoint");
            package!(iam::v1, "yandex.cloud.iam.v1");
            package!(k8s::v1, "yandex.cloud.k8s.v1");
            package!(kms::v1, "yandex.cloud.kms.v1");
            package!(operation, "yandex.cloud.operation");
            package!(resourcemanager::v1, "yandex.cloud.resourcemanager.v1");
            package!(vpc::v1, "yandex.cloud.vpc.v1");
        }
    }
}
