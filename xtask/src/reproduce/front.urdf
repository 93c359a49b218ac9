<?xml version="1.0"?>
<!-- The published example gives ranges and speeds, and no lengths or masses. These are uniform rods. -->
<robot name="three_joint_arm">
  <link name="pedestal"/>
  <link name="column">
    <inertial>
      <origin xyz="0 0 0.125"/>
      <mass value="3"/>
      <inertia ixx="0.0175" iyy="0.0175" izz="0.00375" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <link name="boom">
    <inertial>
      <origin xyz="0.175 0 0"/>
      <mass value="1.8"/>
      <inertia ixx="0.0008" iyy="0.0188" izz="0.0188" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <link name="stick">
    <inertial>
      <origin xyz="0.175 0 0"/>
      <mass value="1.2"/>
      <inertia ixx="0.0005" iyy="0.0125" izz="0.0125" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="slew" type="revolute">
    <parent link="pedestal"/>
    <child link="column"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.5" upper="2.5" velocity="2.5" effort="40"/>
  </joint>
  <joint name="lift" type="revolute">
    <parent link="column"/>
    <child link="boom"/>
    <origin xyz="0 0 0.25"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-2" upper="2" velocity="2" effort="40"/>
  </joint>
  <joint name="reach" type="revolute">
    <parent link="boom"/>
    <child link="stick"/>
    <origin xyz="0.35 0 0"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-2.5" upper="2.5" velocity="2.5" effort="20"/>
  </joint>
</robot>
