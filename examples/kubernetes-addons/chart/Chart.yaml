apiVersion: v2
name: queues
description: The definition of a queue, a first queue, and its token.
version: 0.1.0
