name: DHV and the DCS runtime
threat_model: >-
  Guests, network peers, API and gRPC clients, disk images, snapshots and
  migration streams are untrusted. A crash that a guest can cause is a bug.

scopes:
  dhv:
    paths: [packages/rust/dhv]
    pins:
      Virtio transport:
        - virtio-devices/src/transport/pci_device.rs
        - virtio-devices/src/transport/pci_common_config.rs
      Virtio queue: [vm-virtio/src/queue.rs, vm-virtio/src/lib.rs]
      vsock: [virtio-devices/src/vsock/packet.rs, virtio-devices/src/vsock/unix/muxer.rs]
      Block device: [block/src/lib.rs]
      Network device: [virtio-devices/src/net.rs, net_util/src/tap.rs]
      IOMMU: [virtio-devices/src/iommu.rs]
