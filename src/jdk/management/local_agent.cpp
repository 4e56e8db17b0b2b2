// Keeps the local JMX agent on the loopback interface. The library would listen on every interface, and only turn
// strangers away after accepting them.

#include "jdk/builtin.h"
#include "jdk/library_objects.h"
#include "runtime/calls.h"
#include "runtime/classes/resolution.h"
#include "runtime/objects/exceptions.h"

namespace dewar {
namespace {

constexpr std::string_view kLocalFactory = "sun/management/jmxremote/LocalRMIServerSocketFactory";

constinit LibraryField endpoint_host("host");
constinit LibraryField endpoint_factory("ssf");
constinit LibraryField endpoint_transport("transport");

Throws<Object*> loopback_address(Thread& thread) {
  Class* address = TRY(library_class(thread, "java/net/InetAddress"));
  return TRY(call_static(thread, address, "getLoopbackAddress", "()Ljava/net/InetAddress;")).as<Object*>();
}

Throws<Object*> create_server_socket(Thread& thread, Object* /*factory*/, int32_t port) {
  constexpr int32_t kDefaultBacklog = 0;
  Class* socket = TRY(library_class(thread, "java/net/ServerSocket"));
  Object* address = TRY(loopback_address(thread));
  return construct(thread, socket, "(IILjava/net/InetAddress;)V", {port, kDefaultBacklog, address});
}

// The agent's stubs must name the address that it listens on, whatever the program's own RMI objects name. The method
// itself only passes the call on to the transport.
Throws<void> export_object(Thread& thread, Held<Object> endpoint, Held<Object> target) {
  const Object* factory = endpoint_factory.get(endpoint);
  if (factory != nullptr && factory->klass()->name() == kLocalFactory) {
    Object* address = TRY(loopback_address(thread));
    Method* text = lookup_method(address->klass(), "getHostAddress", "()Ljava/lang/String;");
    Object* host = TRY(call_virtual(thread, text, {address})).as<Object*>();
    endpoint_host.set(endpoint, host);
  }
  Object* transport = endpoint_transport.get(endpoint);
  if (transport == nullptr) return raise(thread, KnownClass::NullPointerException);
  Method* method = lookup_method(transport->klass(), "exportObject", "(Lsun/rmi/transport/Target;)V");
  TRY(call_virtual(thread, method, {transport, target}));
  return {};
}

constexpr Builtin kBuiltins[] = {
    {kLocalFactory, "createServerSocket", {}, builtin<&create_server_socket>},
    {"sun/rmi/transport/tcp/TCPEndpoint", "exportObject", {}, builtin<&export_object>},
};

}  // namespace

void register_local_agent_builtins() { register_builtins(kBuiltins); }

}  // namespace dewar
