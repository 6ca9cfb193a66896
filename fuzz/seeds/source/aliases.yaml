%YAML 1.2
---
title: Order
definitions:
  Id: &id {type: integer, minimum: 0x10, maximum: 18446744073709551615}
  Note: &note
    description: |
      Two
      lines
    type: [string, null]
properties:
  200: *id
  on: {<<: [*note, *id], enum: [no, ~, 1e3, !!str 1, "a\tb"]}
  ? next
  : $ref: '#'
...
