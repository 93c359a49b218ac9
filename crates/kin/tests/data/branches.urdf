<?xml version="1.0"?>
<!-- An awkward robot: three branches, every kind of joint and axis, and joints listed out of order. -->
<robot name="branches">
  <link name="base"/>
  <link name="column">
    <inertial>
      <origin xyz="0.02 -0.03 0.15" rpy="0.3 -0.2 0.9"/>
      <mass value="4"/>
      <inertia ixx="0.05" ixy="0.004" ixz="-0.003" iyy="0.06" iyz="0.002" izz="0.03"/>
    </inertial>
  </link>
  <link name="arm">
    <inertial>
      <origin xyz="0.2 0.01 0" rpy="0 1.2 0"/>
      <mass value="2.5"/>
      <inertia ixx="0.04" ixy="0" ixz="0" iyy="0.045" iyz="0.001" izz="0.01"/>
    </inertial>
  </link>
  <link name="bracket">
    <inertial>
      <origin xyz="0 0.05 0.01" rpy="-0.7 0 0.4"/>
      <mass value="0.6"/>
      <inertia ixx="0.002" ixy="0" ixz="0" iyy="0.003" iyz="0" izz="0.004"/>
    </inertial>
  </link>
  <link name="ram">
    <inertial>
      <origin xyz="0.03 0.1 -0.02"/>
      <mass value="1.2"/>
      <inertia ixx="0.01" ixy="-0.001" ixz="0" iyy="0.004" iyz="0" izz="0.011"/>
    </inertial>
  </link>
  <link name="palm"/>
  <link name="finger">
    <inertial>
      <origin xyz="0.01 0.02 0.04" rpy="0.1 0.2 0.3"/>
      <mass value="0.3"/>
      <inertia ixx="0.0004" ixy="0" ixz="0" iyy="0.0005" iyz="0" izz="0.0002"/>
    </inertial>
  </link>
  <link name="nail">
    <inertial>
      <origin xyz="0 0.01 0.02"/>
      <mass value="0.1"/>
      <inertia ixx="0.0001" ixy="0" ixz="0" iyy="0.0001" iyz="0" izz="0.0001"/>
    </inertial>
  </link>
  <link name="weight">
    <inertial>
      <origin xyz="-0.2 0 0.05" rpy="1 0 0"/>
      <mass value="3"/>
      <inertia ixx="0.01" ixy="0" ixz="0" iyy="0.02" iyz="0" izz="0.025"/>
    </inertial>
  </link>
  <link name="tray">
    <inertial>
      <mass value="1.5"/>
      <inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.02"/>
    </inertial>
  </link>

  <joint name="wrist" type="revolute">
    <parent link="ram"/><child link="palm"/>
    <origin xyz="0 0.25 0" rpy="0.5 0 -0.3"/>
    <limit lower="0.2" upper="2" velocity="3" effort="10"/>
  </joint>
  <joint name="turn" type="continuous">
    <parent link="base"/><child link="column"/>
    <origin xyz="0.1 0 0.2" rpy="0 0.1 0"/><axis xyz="0 0 1"/>
  </joint>
  <joint name="lift" type="revolute">
    <parent link="column"/><child link="arm"/>
    <origin xyz="0 0.08 0.3" rpy="1.1 -0.4 0.2"/><axis xyz="0.6 0 0.8"/>
    <limit lower="-2" upper="2" velocity="2" effort="80"/>
  </joint>
  <joint name="mount" type="fixed">
    <parent link="arm"/><child link="bracket"/>
    <origin xyz="0.4 0 0.03" rpy="-0.2 0.6 1.4"/><axis xyz="0 0 0"/>
  </joint>
  <joint name="reach" type="prismatic">
    <parent link="bracket"/><child link="ram"/>
    <origin xyz="0 0.1 0" rpy="0 0 0.2"/><axis xyz="1 4 -2"/>
    <limit lower="-0.2" upper="0.4" velocity="1" effort="100"/>
  </joint>
  <joint name="nail" type="prismatic">
    <parent link="finger"/><child link="nail"/>
    <origin xyz="0 0 0.08"/><axis xyz="0 0 -1"/>
    <limit lower="-1" upper="1" velocity="1" effort="5"/>
    <mimic joint="curl" multiplier="0.03" offset="0.01"/>
  </joint>
  <joint name="curl" type="revolute">
    <parent link="palm"/><child link="finger"/>
    <origin xyz="0.02 0 0.06" rpy="0 0.3 0"/><axis xyz="0 -1 0"/>
    <limit lower="-3" upper="3" velocity="6" effort="5"/>
    <mimic joint="wrist" multiplier="-0.5" offset="0.2"/>
  </joint>
  <joint name="balance" type="revolute">
    <parent link="column"/><child link="weight"/>
    <origin xyz="0 -0.08 0.3"/><axis xyz="-1 0 0"/>
    <limit lower="-3" upper="3" velocity="2" effort="80"/>
    <mimic joint="lift" multiplier="-1" offset="0.1"/>
  </joint>
  <joint name="feed" type="prismatic">
    <parent link="base"/><child link="tray"/>
    <origin xyz="0.5 0.5 0" rpy="0.2 0 0"/><axis xyz="0 1 0"/>
    <limit lower="-0.5" upper="0.5" velocity="1" effort="50"/>
  </joint>
</robot>
