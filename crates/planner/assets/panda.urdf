<?xml version="1.0"?>
<!--
  The Franka Emika Panda, with its hand. The figures come from:
  - Franka's franka_description package (franka_ros): dimensions; position, velocity and effort limits;
    the hand's masses.
  - Franka's libfranka (rate_limiting.h): acceleration and jerk limits. The fingers have none there.
  - Gaz, Cognetti, Oliva, Robuffo Giordano and De Luca's identification of the Panda, as listed in
    franka_description: the arm's masses and inertias, which are not official. They describe the arm as a
    whole, so one link's values need not look plausible alone.
  The solids are fitted around the outlines of Franka's models of the links.
-->
<robot name="panda" version="1.2">
  <link name="panda_link0">
    <inertial>
      <origin xyz="-0.041018 -0.00014 0.049974"/><mass value="0.629769"/>
      <inertia ixx="0.00315" iyy="0.00388" izz="0.004285" ixy="0.00000082904" ixz="0.00015" iyz="0.0000082299"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0.07"/>
      <geometry><cylinder radius="0.065" length="0.14"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.041 0 0.012"/>
      <geometry><box size="0.226 0.19 0.024"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.109 0 0.0465"/>
      <geometry><box size="0.048 0.11 0.093"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.029 -0.00075 0.0545"/>
      <geometry><box size="0.112 0.1555 0.109"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.0305"/>
      <geometry><cylinder radius="0.07" length="0.061"/></geometry>
    </collision>
  </link>

  <joint name="panda_joint1" type="revolute">
    <parent link="panda_link0"/><child link="panda_link1"/>
    <origin xyz="0 0 0.333"/><axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" velocity="2.175" effort="87" acceleration="15" jerk="7500"/>
  </joint>
  <link name="panda_link1">
    <inertial>
      <origin xyz="0.003875 0.002081 -0.04762"/><mass value="4.970684"/>
      <inertia ixx="0.70337" iyy="0.70661" izz="0.009117" ixy="-0.000139" ixz="0.006772" iyz="0.019169"/>
    </inertial>
    <collision>
      <origin xyz="0 0 -0.15"/>
      <geometry><cylinder radius="0.056" length="0.084"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.0325 0" rpy="-1.5708 0 0"/>
      <geometry><cylinder radius="0.057" length="0.065"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.0595 -0.0135" rpy="-2.2873 0 0"/>
      <geometry><capsule radius="0.057" length="0.0411"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.0205 -0.0885" rpy="-2.751 0 0"/>
      <geometry><capsule radius="0.056" length="0.0919"/></geometry>
    </collision>
  </link>

  <joint name="panda_joint2" type="revolute">
    <parent link="panda_link1"/><child link="panda_link2"/>
    <origin rpy="-1.5707963267948966 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-1.7628" upper="1.7628" velocity="2.175" effort="87" acceleration="7.5" jerk="3750"/>
  </joint>
  <link name="panda_link2">
    <inertial>
      <origin xyz="-0.003141 -0.02872 0.003495"/><mass value="0.646926"/>
      <inertia ixx="0.007962" iyy="0.02811" izz="0.025995" ixy="-0.003925" ixz="0.010254" iyz="0.000704"/>
    </inertial>
    <collision>
      <origin xyz="0 -0.14975 0" rpy="-1.5708 0 0"/>
      <geometry><cylinder radius="0.056" length="0.0885"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.0325"/>
      <geometry><cylinder radius="0.0585" length="0.065"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.0145 0.0615" rpy="2.3562 0 0"/>
      <geometry><capsule radius="0.0565" length="0.041"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.0875 0.0215" rpy="1.9648 0 0"/>
      <geometry><capsule radius="0.0555" length="0.0964"/></geometry>
    </collision>
  </link>

  <joint name="panda_joint3" type="revolute">
    <parent link="panda_link2"/><child link="panda_link3"/>
    <origin xyz="0 -0.316 0" rpy="1.5707963267948966 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" velocity="2.175" effort="87" acceleration="10" jerk="5000"/>
  </joint>
  <link name="panda_link3">
    <inertial>
      <origin xyz="0.027518 0.039252 -0.066502"/><mass value="3.228604"/>
      <inertia ixx="0.037242" iyy="0.036155" izz="0.01083" ixy="-0.004761" ixz="-0.011396" iyz="-0.012805"/>
    </inertial>
    <collision>
      <origin xyz="0 0 -0.0975"/>
      <geometry><cylinder radius="0.057" length="0.047"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.0825 0.031 0" rpy="-1.5708 0 0"/>
      <geometry><cylinder radius="0.0555" length="0.062"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.0385 0.024 -0.0365" rpy="0 1.0175 0.5693"/>
      <geometry><capsule radius="0.054" length="0.1047"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.0805 0.0585 -0.0015" rpy="0 1.4303 1.4289"/>
      <geometry><capsule radius="0.057" length="0.0071"/></geometry>
    </collision>
  </link>

  <joint name="panda_joint4" type="revolute">
    <parent link="panda_link3"/><child link="panda_link4"/>
    <origin xyz="0.0825 0 0" rpy="1.5707963267948966 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-3.0718" upper="-0.0698" velocity="2.175" effort="87" acceleration="12.5" jerk="6250"/>
  </joint>
  <link name="panda_link4">
    <inertial>
      <origin xyz="-0.05317 0.104419 0.027454"/><mass value="3.587895"/>
      <inertia ixx="0.025853" iyy="0.019552" izz="0.028323" ixy="0.007796" ixz="-0.001332" iyz="0.008641"/>
    </inertial>
    <collision>
      <origin xyz="-0.0825 0.0955 0" rpy="-1.5708 0 0"/>
      <geometry><cylinder radius="0.057" length="0.057"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.032"/>
      <geometry><cylinder radius="0.0555" length="0.064"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.0445 0.036 0.023" rpy="0 1.0658 -0.6136"/>
      <geometry><capsule radius="0.054" length="0.0992"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.002 0.0015 0.0595" rpy="0.1419 0 0"/>
      <geometry><capsule radius="0.0565" length="0.0071"/></geometry>
    </collision>
  </link>

  <joint name="panda_joint5" type="revolute">
    <parent link="panda_link4"/><child link="panda_link5"/>
    <origin xyz="-0.0825 0.384 0" rpy="-1.5707963267948966 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" velocity="2.61" effort="12" acceleration="15" jerk="7500"/>
  </joint>
  <link name="panda_link5">
    <inertial>
      <origin xyz="-0.011953 0.041065 -0.038437"/><mass value="1.225946"/>
      <inertia ixx="0.035549" iyy="0.029474" izz="0.008627" ixy="-0.002117" ixz="-0.004037" iyz="0.000229"/>
    </inertial>
    <collision>
      <origin xyz="0 0 -0.2375"/>
      <geometry><cylinder radius="0.057" length="0.043"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0.05275 0" rpy="-1.5708 0 0"/>
      <geometry><cylinder radius="0.048" length="0.0745"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0.022 -0.205" rpy="-1.0899 0 0"/>
      <geometry><capsule radius="0.0525" length="0.0519"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0.083 -0.1035" rpy="-0.2627 0 0"/>
      <geometry><capsule radius="0.037" length="0.1232"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0.0865 -0.0035" rpy="-2.9997 0 0"/>
      <geometry><capsule radius="0.0535" length="0.0071"/></geometry>
    </collision>
  </link>

  <joint name="panda_joint6" type="revolute">
    <parent link="panda_link5"/><child link="panda_link6"/>
    <origin rpy="1.5707963267948966 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-0.0175" upper="3.7525" velocity="2.61" effort="12" acceleration="20" jerk="10000"/>
  </joint>
  <link name="panda_link6">
    <inertial>
      <origin xyz="0.060149 -0.014117 -0.010517"/><mass value="1.666555"/>
      <inertia ixx="0.001964" iyy="0.004354" izz="0.005433" ixy="0.000109" ixz="-0.001158" iyz="0.000341"/>
    </inertial>
    <collision>
      <origin xyz="0.088 0.00075 0" rpy="-1.5708 0 0"/>
      <geometry><cylinder radius="0.046" length="0.1045"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.013"/>
      <geometry><cylinder radius="0.048" length="0.056"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.0255 0.0055 0.009" rpy="0 1.8889 0.3009"/>
      <geometry><capsule radius="0.056" length="0.032"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.076 0.042 0.0005" rpy="0 1.6327 0.5191"/>
      <geometry><capsule radius="0.0455" length="0.0162"/></geometry>
    </collision>
  </link>

  <joint name="panda_joint7" type="revolute">
    <parent link="panda_link6"/><child link="panda_link7"/>
    <origin xyz="0.088 0 0" rpy="1.5707963267948966 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.8973" upper="2.8973" velocity="2.61" effort="12" acceleration="20" jerk="10000"/>
  </joint>
  <link name="panda_link7">
    <inertial>
      <origin xyz="0.010517 -0.004252 0.061597"/><mass value="0.735522"/>
      <inertia ixx="0.012516" iyy="0.010027" izz="0.004815" ixy="-0.000428" ixz="-0.001196" iyz="-0.000741"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0.0795"/>
      <geometry><cylinder radius="0.044" length="0.055"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.0205 0.0205 0.0785" rpy="0 1.5464 2.3562"/>
      <geometry><capsule radius="0.025" length="0.041"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.037 0.037 0.0825" rpy="0 1.591 2.3848"/>
      <geometry><capsule radius="0.02" length="0.0495"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.0515 0.052 0.085" rpy="0 1.5708 2.3716"/>
      <geometry><capsule radius="0.016" length="0.046"/></geometry>
    </collision>
    <collision>
      <origin xyz="-0.0335 -0.0335 0.086"/>
      <geometry><sphere radius="0.0085"/></geometry>
    </collision>
  </link>

  <joint name="panda_joint8" type="fixed">
    <parent link="panda_link7"/><child link="panda_link8"/>
    <origin xyz="0 0 0.107"/>
  </joint>
  <link name="panda_link8"/>

  <joint name="panda_hand_joint" type="fixed">
    <parent link="panda_link8"/><child link="panda_hand"/>
    <origin rpy="0 0 -0.7853981633974483"/>
  </joint>
  <link name="panda_hand">
    <inertial>
      <origin xyz="-0.01 0 0.03"/><mass value="0.73"/>
      <inertia ixx="0.001" iyy="0.0025" izz="0.0017" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 -0.0015 0.01025"/>
      <geometry><box size="0.057 0.205 0.0385"/></geometry>
    </collision>
    <collision>
      <origin xyz="0.00025 0 0.047"/>
      <geometry><box size="0.0445 0.201 0.038"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0 0.0015"/>
      <geometry><cylinder radius="0.032" length="0.021"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.075 -0.0165" rpy="-1.5958 0 0"/>
      <geometry><capsule radius="0.013" length="0.04"/></geometry>
    </collision>
  </link>

  <joint name="panda_hand_tcp_joint" type="fixed">
    <parent link="panda_hand"/><child link="panda_hand_tcp"/>
    <origin xyz="0 0 0.1034"/>
  </joint>
  <link name="panda_hand_tcp"/>

  <joint name="panda_finger_joint1" type="prismatic">
    <parent link="panda_hand"/><child link="panda_leftfinger"/>
    <origin xyz="0 0 0.0584"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.04" velocity="0.2" effort="100"/>
  </joint>
  <link name="panda_leftfinger">
    <inertial>
      <mass value="0.015"/>
      <inertia ixx="0.000002375" iyy="0.000002375" izz="0.00000075" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 0.01725 0.018"/>
      <geometry><box size="0.021 0.0185 0.036"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 0.0075 0.0445"/>
      <geometry><box size="0.019 0.015 0.019"/></geometry>
    </collision>
  </link>

  <joint name="panda_finger_joint2" type="prismatic">
    <parent link="panda_hand"/><child link="panda_rightfinger"/>
    <origin xyz="0 0 0.0584"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.04" velocity="0.2" effort="100"/>
    <mimic joint="panda_finger_joint1"/>
  </joint>
  <link name="panda_rightfinger">
    <inertial>
      <mass value="0.015"/>
      <inertia ixx="0.000002375" iyy="0.000002375" izz="0.00000075" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 -0.01725 0.018"/>
      <geometry><box size="0.021 0.0185 0.036"/></geometry>
    </collision>
    <collision>
      <origin xyz="0 -0.0075 0.0445"/>
      <geometry><box size="0.019 0.015 0.019"/></geometry>
    </collision>
  </link>
</robot>
