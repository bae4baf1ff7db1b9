use pulumi::prelude::*;

/// The inputs of [`Page`].
pub struct PageArgs {
    pub path: String,
}

#[derive(Clone)]
pub struct Page {
    pub path: Output<String>,
    component: Component,
}

impl Page {
    /// Registers the component and what is in it.
    pub fn new(
        ctx: &Context,
        name: &str,
        args: PageArgs,
        options: impl FnOnce(pulumi::ResourceOptions<Resource>) -> pulumi::ResourceOptions<Resource>,
    ) -> Result<Self> {
        let PageArgs { path } = args;
        let component = Component::builder("components:index:Page")
            .set("path", &path)
            .register_with(ctx, name, options);

        let this = Self { path: pulumi::all(format!("page:{path}")), component };
        this.component.register_outputs(map! { "path" => &this.path });
        Ok(this)
    }
}

impl AsResource for Page {
    fn as_resource(&self) -> &Resource {
        self.component.as_resource()
    }
}
