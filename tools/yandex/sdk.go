package main

import (
	"context"
	"io"
	"log"
	"os"
	"time"

	"github.com/yandex-cloud/go-genproto/yandex/cloud/endpoint"
	"github.com/yandex-cloud/go-genproto/yandex/cloud/operation"
	ycsdk "github.com/yandex-cloud/go-sdk/v2"
	"github.com/yandex-cloud/go-sdk/v2/credentials"
	"github.com/yandex-cloud/go-sdk/v2/pkg/endpoints"
	"github.com/yandex-cloud/go-sdk/v2/pkg/iamkey"
	sdkop "github.com/yandex-cloud/go-sdk/v2/pkg/operation"
	"github.com/yandex-cloud/go-sdk/v2/pkg/options"
	"github.com/yandex-cloud/go-sdk/v2/pkg/transport"
	"github.com/yandex-cloud/go-sdk/v2/pkg/transport/middleware/idempotency"
	endpointsdk "github.com/yandex-cloud/go-sdk/v2/services/endpoint"
	services "github.com/yandex-cloud/go-sdk/v2/services/endpoints"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

var (
	ctx = context.Background()
	sdk *ycsdk.SDK
)

// connect builds the SDK. Its own discovery insists on TLS, so this asks for the addresses and
// matches them with the SDK's table of services. A service that is not listed has no address.
func connect(address string) {
	discovery := transport.NewSingleConnector(address, endpoints.Plaintext().DialOption())
	listed := must(endpointsdk.NewApiEndpointClient(discovery).List(ctx, &endpoint.ListApiEndpointsRequest{}))
	addresses := endpoints.PrefixToEndpoint{}
	for prefix, id := range services.DynamicEndpoints {
		for _, found := range listed.Endpoints {
			if found.Id == id {
				addresses[prefix] = endpoints.NewEndpointParams(found.Address, endpoints.Plaintext())
			}
		}
	}
	key := must(iamkey.ReadFromJSONBytes(must(io.ReadAll(os.Stdin))))
	sdk = must(ycsdk.Build(ctx,
		options.WithDiscoveryEndpoint(address),
		options.WithEndpointsResolver(endpoints.NewPrefixEndpointsResolver(addresses)),
		options.WithCredentials(must(credentials.ServiceAccountKey(key))),
		options.WithPlaintext(),
		options.WithDefaultRetryOptions(),
		options.WithCustomDialOptions(grpc.WithChainUnaryInterceptor(idempotency.Interceptor())),
	))
}

func service(name protoreflect.FullName) grpc.ClientConnInterface {
	return must(sdk.GetConnection(ctx, "yandex.cloud."+name+".Get"))
}

func often(int) time.Duration { return 5 * time.Millisecond }

// outcome has the SDK poll an operation, and check the types of its metadata and its response.
func outcome[Metadata, Response proto.Message](started *operation.Operation, err error) (Response, error) {
	var metadata Metadata
	var response Response
	if err != nil {
		return response, err
	}
	operations := operation.NewOperationServiceClient(service("operation.OperationService"))
	result, err := must(sdkop.NewOperation(started, &sdkop.Concretization{
		Poll: func(ctx context.Context, id string, opts ...grpc.CallOption) (sdkop.YCOperation, error) {
			return operations.Get(ctx, &operation.GetOperationRequest{OperationId: id}, opts...)
		},
		MetadataType: metadata,
		ResponseType: response,
	})).WaitInterval(ctx, often)
	response, _ = result.(Response)
	return response, err
}

func wait[Metadata, Response proto.Message](started *operation.Operation, err error) Response {
	return must(outcome[Metadata, Response](started, err))
}

func equal[T comparable](got, want T) {
	if got != want {
		log.Panicf("got %v, want %v", got, want)
	}
}

func code[T any](_ T, err error) codes.Code { return status.Code(err) }
