use pulumi_cloud::SqsQueue;
use pulumi_cloud::types::BulkItemWide;

fn main() {
    pulumi_cloud::DefaultVpc::builder();
    pulumi_cloud::get_sqs_queue();
}
