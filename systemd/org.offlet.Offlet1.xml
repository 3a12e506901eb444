<!DOCTYPE node PUBLIC "-//freedesktop//DTD D-BUS Object Introspection 1.0//EN"
  "https://www.freedesktop.org/standards/dbus/1.0/introspect.dtd">
<!-- SPDX-License-Identifier: MIT -->
<!-- offletd(8) describes each member. -->
<node>
 <interface name="org.offlet.Offlet1.Manager">
  <property name="Version" type="s" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="const"/>
  </property>
  <property name="ModuleOutdated" type="b" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="Partition" type="a{sv}" access="read">
  </property>
  <method name="Status">
   <arg type="b" name="all" direction="in"/>
   <arg type="s" name="json" direction="out"/>
  </method>
  <method name="GetTask">
   <arg type="s" name="name" direction="in"/>
   <arg type="o" name="task" direction="out"/>
  </method>
  <method name="StartTask">
   <arg type="s" name="name" direction="in"/>
   <arg type="o" name="job" direction="out"/>
  </method>
  <method name="StopTask">
   <arg type="s" name="name" direction="in"/>
   <arg type="o" name="job" direction="out"/>
  </method>
  <method name="RestartTask">
   <arg type="s" name="name" direction="in"/>
   <arg type="o" name="job" direction="out"/>
  </method>
  <method name="ResetTask">
   <arg type="s" name="name" direction="in"/>
  </method>
  <method name="DropSaved">
   <arg type="s" name="name" direction="in"/>
   <arg type="as" name="keys" direction="in"/>
  </method>
  <method name="HoldCore">
   <arg type="u" name="cpu" direction="in"/>
  </method>
  <method name="ReleaseCore">
   <arg type="u" name="cpu" direction="in"/>
   <arg type="b" name="returned" direction="out"/>
  </method>
  <method name="Settle">
  </method>
  <method name="CreateTask">
   <arg type="s" name="path" direction="in"/>
   <arg type="s" name="text" direction="in"/>
   <arg type="h" name="task" direction="out"/>
  </method>
  <method name="CreateNamedTask">
   <arg type="u" name="abi" direction="in"/>
   <arg type="s" name="name" direction="in"/>
   <arg type="s" name="origin" direction="in"/>
   <arg type="s" name="path" direction="in"/>
   <arg type="s" name="text" direction="in"/>
   <arg type="a(tu)" name="hyplets" direction="in"/>
   <arg type="h" name="task" direction="out"/>
  </method>
  <method name="CreateEmbeddedTask">
   <arg type="u" name="abi" direction="in"/>
   <arg type="ay" name="config" direction="in"/>
   <arg type="h" name="task" direction="out"/>
  </method>
  <method name="RegisterThreadTask">
   <arg type="h" name="socket" direction="in"/>
   <arg type="h" name="memory" direction="in"/>
  </method>
  <method name="PrepareThreadTask">
   <arg type="u" name="protocol" direction="in"/>
   <arg type="h" name="memory" direction="in"/>
   <arg type="a(us)" name="cores" direction="out"/>
   <arg type="b" name="failed" direction="out"/>
   <arg type="ah" name="locker" direction="out"/>
  </method>
  <method name="AttachThreadTask">
   <arg type="u" name="protocol" direction="in"/>
   <arg type="h" name="socket" direction="in"/>
   <arg type="h" name="memory" direction="in"/>
   <arg type="h" name="locker" direction="in"/>
  </method>
 </interface>
 <interface name="org.offlet.Offlet1.Task">
  <property name="Name" type="s" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="const"/>
  </property>
  <property name="State" type="s" access="read">
  </property>
  <property name="Description" type="s" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="Runtime" type="s" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="Cpu" type="i" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="Hart" type="i" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="Started" type="s" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="Injected" type="b" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="Members" type="ao" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="Cycles" type="t" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="Missed" type="t" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="Overruns" type="t" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="OverBudget" type="t" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="Runaways" type="t" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="Faults" type="t" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="Throttled" type="t" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="Lost" type="t" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="MaxGapNs" type="t" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="ExtraCalls" type="t" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="TimedEdges" type="t" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="MaxExtraLatenessNs" type="t" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="LostSafeSends" type="t" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="Underruns" type="t" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="Fault" type="a{sv}" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="Values" type="a{sv}" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="Params" type="a{sv}" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="SavedParams" type="a{sv}" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="Feed" type="a{sv}" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="LatenessNs" type="a{sv}" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="CallNs" type="a{sv}" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="Worst" type="aa{sv}" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <method name="Report">
   <arg type="s" name="json" direction="out"/>
  </method>
  <method name="Set">
   <arg type="a{sv}" name="params" direction="in"/>
  </method>
  <method name="SetAndSave">
   <arg type="a{sv}" name="params" direction="in"/>
  </method>
  <method name="ResetStats">
  </method>
  <method name="Watch">
   <arg type="h" name="rings" direction="out"/>
  </method>
  <method name="Trace">
   <arg type="u" name="abi" direction="in"/>
   <arg type="b" name="worst" direction="in"/>
   <arg type="ay" name="trace" direction="out"/>
  </method>
  <method name="OpenFeed">
   <arg type="h" name="sender" direction="out"/>
  </method>
  <method name="Describe">
   <arg type="u" name="protocol" direction="in"/>
   <arg type="t" name="run" direction="in"/>
   <arg type="ah" name="lifeline" direction="out"/>
   <arg type="ay" name="description" direction="out"/>
  </method>
  <method name="Connect">
   <arg type="u" name="protocol" direction="in"/>
   <arg type="t" name="run" direction="in"/>
   <arg type="ah" name="descriptors" direction="out"/>
  </method>
  <method name="Prints">
   <arg type="a(ts)" name="lines" direction="out"/>
  </method>
  <method name="PrintsFrom">
   <arg type="t" name="first" direction="in"/>
   <arg type="s" name="state" direction="out"/>
   <arg type="t" name="count" direction="out"/>
   <arg type="a(ts)" name="lines" direction="out"/>
  </method>
  <method name="AddPrints">
   <arg type="as" name="lines" direction="in"/>
  </method>
  <signal name="StateChanged">
   <arg type="s" name="state"/>
  </signal>
  <signal name="Printed">
   <arg type="t" name="number"/>
   <arg type="s" name="line"/>
  </signal>
 </interface>
 <interface name="org.offlet.Offlet1.Core">
  <property name="Cpu" type="i" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="const"/>
  </property>
  <property name="State" type="s" access="read">
  </property>
  <property name="Reserved" type="b" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="Kept" type="b" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="Progress" type="t" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="Cause" type="s" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="Tasks" type="as" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="Load" type="d" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="AdmittedLoad" type="d" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
 </interface>
</node>
