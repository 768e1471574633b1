# A monorepo with a hypervisor (a fork of Cloud Hypervisor) and its control plane. Saved as
# .bugs.yml at the root, it makes `bugs dhv` and `bugs dcs` audit one part each.
#
# To try it, put Cloud Hypervisor v52.0 at packages/rust/dhv. The two postcopy pins exist only in
# the fork, so they give a warning there.
name: DHV and the DCS runtime
threat_model: >-
  Guests, network peers, API and gRPC clients, disk images, snapshots and
  migration streams are untrusted. A crash that a guest can cause is a bug.

# The built-in rules know the rust-vmm crates and the usual device traits. These add the names that
# are Cloud Hypervisor's own.
rules:
  sources:
    - {in: [Request, Response, MemoryRangeTable], call: read_from, origin: a migration peer}
  entries:
    - in: VmOps
      function: [mmio_read, mmio_write, pio_read, pio_write, guest_mem_read, guest_mem_write]
      origin: the guest
    - {in: EpollHelperHandler, function: handle_event, input: none, origin: the guest}
    # The control socket belongs to whoever runs the monitor.
    - in: EndpointHandler
      function: [handle_request, put_handler, get_handler]
      input: [req, body]
      origin: the management API
      weak: true
  signals:
    - {call: [.next_checked, .checked_iter], signal: protocol, what: works on a virtqueue's buffers}
    - call: [vm_action_put_handler_body!, vm_action_put_handler!, vm_action_get_handler!]
      signal: input
      what: defines a handler of the management API
    - {in: [Migratable, Transportable], function: [send, start_migration, dirty_log], signal: restore}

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
      VFIO passthrough: [pci/src/vfio.rs]
      PCI config space: [pci/src/configuration.rs]
      vhost-user:
        - virtio-devices/src/vhost_user/vu_common_ctrl.rs
        - virtio-devices/src/vhost_user/net.rs
        - virtio-devices/src/vhost_user/fs.rs
      Memory manager: [vmm/src/memory_manager.rs]
      userfaultfd: [vmm/src/userfaultfd.rs, vmm/src/uffd.rs]
      Migration: [vmm/src/migration.rs, vm-migration/src/protocol.rs]
      Postcopy: [vmm/src/postcopy/destination.rs, vmm/src/postcopy/faults.rs]
      x86 emulator:
        - hypervisor/src/arch/x86/emulator/mod.rs
        - hypervisor/src/arch/x86/emulator/instructions/mov.rs
        - hypervisor/src/arch/x86/emulator/instructions/stos.rs
      HTTP API: [vmm/src/api/http/http_endpoint.rs, vmm/src/api/http/mod.rs]
      VM config: [vmm/src/vm_config.rs]

  dcs:
    paths: [apps/cloud/apps/dcs/src/runtime]
    pins:
      gRPC handlers:
        - host-agent/src/rpc/dm_service.rs
        - host-agent/src/rpc/migration_service.rs
      VM create/restore:
        - host-agent/src/lifecycle/create/mod.rs
        - host-agent/src/lifecycle/**/restore.rs
      VM teardown: [host-agent/src/vm/teardown/mod.rs, host-agent/src/vm/**/dfa.rs]
      VM migration: [host-agent/src/vm/migration/mod.rs]
      Networking: [crates/vm-networking/src/tap.rs, crates/vm-networking/src/forward.rs]
      Storage daemon:
        - crates/storage-daemon/src/vhost_user.rs
        - crates/storage-daemon/src/vfs/mod.rs
        - crates/storage-daemon/src/vfs/perm.rs
      Cgroup/QoS: [host-agent/src/vm/cpu_qos.rs]
      Rootfs:
        - host-agent/src/vm/rootfs/lifecycle.rs
        - host-agent/src/vm/rootfs/reflink.rs
        - host-agent/src/vm/rootfs/image_manifest.rs
      Workload identity: [host-agent/src/workload_identity.rs]
