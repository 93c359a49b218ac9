<?xml version="1.0"?>
<!--
  The Universal Robots UR5e, with the link and joint names that ROS uses. The figures come from Universal
  Robots' description package (Universal_Robots_ROS2_Description, config/ur5e):
  - dimensions, masses and centres of mass, and position, velocity and effort limits. As there, the elbow
    keeps to half a turn each way, beyond which the arm would meet itself.
  - inertia tensors, which are the package's cylinder approximations. The base does not move, and has none.
  Universal Robots publishes no acceleration or jerk limit, so a task must give its own.
  The solids are fitted around the outlines of the package's models of the links.
-->
<robot name="ur5e" version="1.2">
  <link name="base_link"/>

  <joint name="base_link-base_link_inertia" type="fixed">
    <parent link="base_link"/><child link="base_link_inertia"/>
    <origin rpy="0 0 3.141592653589793"/>
  </joint>
  <link name="base_link_inertia">
    <collision>
      <origin xyz="0 0 0.03"/>
      <geometry><cylinder radius="0.0755" length="0.06"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.0795"/>
      <geometry><cylinder radius="0.063" length="0.039"/></geometry>
    </collision>
  </link>

  <joint name="shoulder_pan_joint" type="revolute">
    <parent link="base_link_inertia"/><child link="shoulder_link"/>
    <origin xyz="0 0 0.1625"/><axis xyz="0 0 1"/>
    <limit lower="-6.283185307179586" upper="6.283185307179586" velocity="3.141592653589793" effort="150"/>
  </joint>
  <link name="shoulder_link">
    <inertial>
      <origin xyz="0 -0.00193 -0.02561"/><mass value="3.761"/>
      <inertia ixx="0.0102675" iyy="0.0102675" izz="0.00666" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0.004"/>
      <geometry><cylinder radius="0.062" length="0.136"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.04775 0" rpy="-1.5708 0 0"/>
      <geometry><cylinder radius="0.059" length="0.0535"/></geometry>
    </collision>
  </link>

  <joint name="shoulder_lift_joint" type="revolute">
    <parent link="shoulder_link"/><child link="upper_arm_link"/>
    <origin rpy="1.5707963267948966 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-6.283185307179586" upper="6.283185307179586" velocity="3.141592653589793" effort="150"/>
  </joint>
  <link name="upper_arm_link">
    <inertial>
      <origin xyz="-0.2125 0 0.11336"/><mass value="8.058"/>
      <inertia ixx="0.0151074" iyy="0.1338858" izz="0.1338858" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0.142"/>
      <geometry><cylinder radius="0.061" length="0.136"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.425 0 0.135"/>
      <geometry><cylinder radius="0.061" length="0.15"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.045 0 0.138" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.059" length="0.09"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.3805 0 0.138" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.059" length="0.089"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.213 0 0.138" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.046" length="0.246"/></geometry>
    </collision>
  </link>

  <joint name="elbow_joint" type="revolute">
    <parent link="upper_arm_link"/><child link="forearm_link"/>
    <origin xyz="-0.425 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-3.141592653589793" upper="3.141592653589793" velocity="3.141592653589793" effort="150"/>
  </joint>
  <link name="forearm_link">
    <inertial>
      <origin xyz="-0.2422 0 0.0265"/><mass value="2.846"/>
      <inertia ixx="0.004095" iyy="0.0312094" izz="0.0312094" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0.03225"/>
      <geometry><cylinder radius="0.0595" length="0.0565"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.034 0 0.0165" rpy="0 1.1939 0"/>
      <geometry><capsule radius="0.053" length="0.0516"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.2375 0 0.007" rpy="0 1.5708 0"/>
      <geometry><cylinder radius="0.0385" length="0.307"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.3922 0 0.0055"/>
      <geometry><cylinder radius="0.04" length="0.11"/></geometry>
    </collision>
  </link>

  <joint name="wrist_1_joint" type="revolute">
    <parent link="forearm_link"/><child link="wrist_1_link"/>
    <origin xyz="-0.3922 0 0.1333"/><axis xyz="0 0 1"/>
    <limit lower="-6.283185307179586" upper="6.283185307179586" velocity="3.141592653589793" effort="28"/>
  </joint>
  <link name="wrist_1_link">
    <inertial>
      <origin xyz="0 -0.01634 -0.0018"/><mass value="1.37"/>
      <inertia ixx="0.0025599" iyy="0.0025599" izz="0.0021942" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 0.00125 0" rpy="-1.5708 0 0"/>
      <geometry><cylinder radius="0.041" length="0.1105"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 -0.0455"/>
      <geometry><cylinder radius="0.038" length="0.057"/></geometry>
    </collision>
  </link>

  <joint name="wrist_2_joint" type="revolute">
    <parent link="wrist_1_link"/><child link="wrist_2_link"/>
    <origin xyz="0 -0.0997 0" rpy="1.5707963267948966 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-6.283185307179586" upper="6.283185307179586" velocity="3.141592653589793" effort="28"/>
  </joint>
  <link name="wrist_2_link">
    <inertial>
      <origin xyz="0 0.01634 -0.0018"/><mass value="1.3"/>
      <inertia ixx="0.0025599" iyy="0.0025599" izz="0.0021942" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 -0.002 0" rpy="-1.5708 0 0"/>
      <geometry><cylinder radius="0.0405" length="0.11"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 -0.031"/>
      <geometry><cylinder radius="0.0385" length="0.03"/></geometry>
    </collision>
  </link>

  <joint name="wrist_3_joint" type="revolute">
    <parent link="wrist_2_link"/><child link="wrist_3_link"/>
    <origin xyz="0 0.0996 0" rpy="-1.5707963267948966 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-6.283185307179586" upper="6.283185307179586" velocity="3.141592653589793" effort="28"/>
  </joint>
  <link name="wrist_3_link">
    <inertial>
      <origin xyz="0 0 -0.001159"/><mass value="0.365"/>
      <inertia ixx="0.0000989" iyy="0.0000989" izz="0.0001321" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 0 -0.023"/>
      <geometry><cylinder radius="0.0385" length="0.046"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.039 -0.032"/>
      <geometry><sphere radius="0.0065"/></geometry>
    </collision>
  </link>

  <joint name="wrist_3-flange" type="fixed">
    <parent link="wrist_3_link"/><child link="flange"/>
    <origin rpy="0 -1.5707963267948966 -1.5707963267948966"/>
  </joint>
  <link name="flange"/>

  <joint name="flange-tool0" type="fixed">
    <parent link="flange"/><child link="tool0"/>
    <origin rpy="1.5707963267948966 0 1.5707963267948966"/>
  </joint>
  <link name="tool0"/>

  <joint name="base_link-base_fixed_joint" type="fixed">
    <parent link="base_link"/><child link="base"/>
    <origin rpy="0 0 3.141592653589793"/>
  </joint>
  <link name="base"/>
</robot>
