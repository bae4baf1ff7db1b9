"""Calls one operation of an AWS service at AWS_ENDPOINT_URL, and prints the response as JSON.

Usage: call.py SERVICE OPERATION PARAMETERS
"""

import json
import os
import sys

import boto3  # type: ignore[import-not-found, import-untyped, unused-ignore]

service, operation, parameters = sys.argv[1:]
client = boto3.client(
    service,
    endpoint_url=os.environ["AWS_ENDPOINT_URL"],
    region_name=os.environ["AWS_REGION"],
)
response = getattr(client, operation)(**json.loads(parameters))
json.dump(response, sys.stdout, default=str)
